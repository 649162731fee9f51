CREATE VIEW results AS
SELECT d.name AS dataset, r.number, i.state, coalesce(e.title, e.name) AS experiment, e.algorithm,
       coalesce(e.heuristic_short_name, e.heuristic_name, e.heuristic) AS heuristic,
       e.weight, e.ties, e.seed,
       r.status, r.cost{divisible} AS cost, l.cost AS optimal_cost, r.solution,
       r.expanded, r.generated, r.reopened, r.peak_frontier, r.below_optimal, r.seconds,
       r.lower_bound{divisible} AS lower_bound, r.upper_bound{divisible} AS upper_bound,
       r.limit_hit, r.job_id, j.host, j.version,
       CASE WHEN r.cost = l.cost THEN 1.0
            WHEN r.cost * l.cost = 0 THEN {infinity}
            -- A proof of a profit has an upper bound and no lower one.
            WHEN l.lower_bound IS NULL THEN l.cost{divisible} / r.cost
            ELSE r.cost{divisible} / l.cost END AS suboptimality,
       e.heuristic AS identity,
       CASE WHEN i.bucket < 80 THEN 'train' WHEN i.bucket < 90 THEN 'validation' ELSE 'test' END
           AS split,
       e.batch_size
FROM datasets d
JOIN experiments e ON e.dataset_id = d.id AND e.name <> 'labels' AND e.is_current
JOIN runs r ON r.experiment_id = e.id
JOIN instances i ON i.dataset_id = d.id AND i.number = r.number
JOIN jobs j ON j.id = r.job_id
JOIN experiments labelling ON labelling.dataset_id = d.id AND labelling.name = 'labels'
LEFT JOIN runs l ON l.experiment_id = labelling.id AND l.number = r.number AND l.status = 'optimal'
