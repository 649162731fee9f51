CREATE VIEW results AS
SELECT d.name AS dataset, r.number, i.state, e.name AS experiment,
       e.algorithm, e.heuristic, e.weight, e.ties, e.seed,
       r.status, r.cost, l.cost AS optimal_cost, r.solution,
       r.expanded, r.generated, r.reopened, r.peak_frontier, r.below_optimal, r.seconds,
       r.lower_bound, r.upper_bound, r.limit_hit, r.job_id, j.host, j.version
FROM datasets d
JOIN experiments e ON e.dataset_id = d.id AND e.name <> 'labels'
JOIN runs r ON r.experiment_id = e.id
JOIN instances i ON i.dataset_id = d.id AND i.number = r.number
JOIN jobs j ON j.id = r.job_id
JOIN experiments labelling ON labelling.dataset_id = d.id AND labelling.name = 'labels'
LEFT JOIN runs l ON l.experiment_id = labelling.id AND l.number = r.number AND l.status = 'optimal'
