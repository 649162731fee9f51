CREATE VIEW checked_heuristics AS
SELECT d.name AS dataset, c.puzzle, c.goal, h.name AS heuristic, h.identity, c.patterns,
       c.exhaustive AND h.remaining_splits IS NULL AS exhaustive,
       c.version, c.created_at, c.dataset_id, h.check_id, h.position,
       coalesce(h.remaining_splits, c.splits) AS splits
FROM checks c
JOIN check_heuristics h ON h.check_id = c.id AND h.is_current
LEFT JOIN datasets d ON d.id = c.dataset_id
WHERE c.error IS NULL
  AND NOT EXISTS (SELECT 1 FROM jobs j WHERE j.check_id = c.id AND j.state <> 'done')
