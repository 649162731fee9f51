CREATE VIEW estimates AS
SELECT h.dataset, i.number, i.state, h.heuristic,
       CASE h.position - e.first_position
           WHEN 0 THEN e.h0 WHEN 1 THEN e.h1 WHEN 2 THEN e.h2 WHEN 3 THEN e.h3
           WHEN 4 THEN e.h4 WHEN 5 THEN e.h5 WHEN 6 THEN e.h6 WHEN 7 THEN e.h7
       END AS estimate,
       r.cost AS optimal_cost, h.identity,
       CASE WHEN i.bucket < 80 THEN 'train' WHEN i.bucket < 90 THEN 'validation' ELSE 'test' END
           AS split
FROM checked_heuristics h
JOIN check_estimates e ON e.check_id = h.check_id AND e.first_position = h.position / 8 * 8
JOIN instances i ON i.dataset_id = h.dataset_id AND i.number = e.number
JOIN experiments l ON l.dataset_id = h.dataset_id AND l.name = 'labels'
LEFT JOIN runs r ON r.experiment_id = l.id AND r.number = e.number AND r.status = 'optimal'
WHERE h.splits IS NULL
   OR h.splits LIKE CASE WHEN i.bucket < 80 THEN '%train%'
                         WHEN i.bucket < 90 THEN '%validation%' ELSE '%test%' END
