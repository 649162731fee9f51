CREATE VIEW labels AS
SELECT d.name AS dataset, i.number, i.state,
       coalesce(r.status, 'pending') AS status,
       CASE WHEN r.status = 'optimal' THEN r.cost END AS optimal_cost,
       r.solution, r.expanded, r.generated, r.seconds, r.lower_bound, r.upper_bound,
       r.limit_hit, d.domain, d.puzzle, d.goal, e.algorithm, e.heuristic, r.job_id, j.host, j.version
FROM datasets d
JOIN experiments e ON e.dataset_id = d.id AND e.name = 'labels'
JOIN instances i ON i.dataset_id = d.id
LEFT JOIN runs r ON r.experiment_id = e.id AND r.number = i.number
LEFT JOIN jobs j ON j.id = r.job_id
WHERE d.stored = d.size
