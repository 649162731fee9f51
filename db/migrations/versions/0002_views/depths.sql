CREATE VIEW depths AS
SELECT d.name AS dataset, r.cost AS optimal_cost, count(*) AS instances,
       CAST(avg(r.expanded) AS DOUBLE PRECISION) AS mean_expanded,
       CAST(avg(r.generated) AS DOUBLE PRECISION) AS mean_generated,
       avg(r.seconds) AS mean_seconds
FROM datasets d
JOIN experiments e ON e.dataset_id = d.id AND e.name = 'labels'
JOIN runs r ON r.experiment_id = e.id AND r.status = 'optimal'
-- As in the view labels.
WHERE d.shown - r.number >= 0
GROUP BY d.name, r.cost
