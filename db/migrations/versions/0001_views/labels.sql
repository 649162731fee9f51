CREATE VIEW labels AS
SELECT d.name AS dataset, i.number, i.state,
       coalesce(r.status, 'pending') AS status, r.cost AS optimal_cost,
       r.solution, r.expanded, r.generated, r.seconds, r.lower_bound, r.upper_bound,
       r.limit_hit, r.optimal_moves,
       CASE WHEN i.bucket < 80 THEN 'train' WHEN i.bucket < 90 THEN 'validation' ELSE 'test' END
           AS split,
       i.bucket, i.source_id, i.expected_cost, i.walk_length,
       d.domain, d.puzzle, d.goal, e.algorithm, e.heuristic, r.job_id, j.host, j.version
FROM datasets d
JOIN experiments e ON e.dataset_id = d.id AND e.name = 'labels'
JOIN instances i ON i.dataset_id = d.id
-- Only a proven run has a cost here, so the plain column will do, and a filter can use its index.
LEFT JOIN runs r ON r.experiment_id = e.id AND r.number = i.number AND r.status <> 'solved'
LEFT JOIN jobs j ON j.id = r.job_id
-- As a difference, so that no planner takes it for a range to scan in place of a narrower one.
WHERE d.shown - i.number >= 0
