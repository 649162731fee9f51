CREATE VIEW verdicts AS
SELECT h.dataset, h.puzzle, h.goal, h.heuristic,
       CASE WHEN f.check_id IS NOT NULL THEN 'refuted'
            WHEN h.exhaustive AND c.missing = 0 THEN 'proved'
            ELSE 'no violation' END AS verdict,
       coalesce(c.states, 0) AS states, coalesce(c.missing, 0) AS missing,
       coalesce(c.undecided, 0) AS undecided,
       coalesce(f.overestimates, 0) AS overestimates,
       coalesce(f.inconsistent_edges, 0) AS inconsistent_edges,
       coalesce(f.negative, 0) AS negative, coalesce(f.nonzero_goals, 0) AS nonzero_goals,
       coalesce(f.beyond, 0) AS violations_beyond, h.identity, h.splits
FROM checked_heuristics h
LEFT JOIN (
    SELECT check_id, position, sum(states) AS states, sum(missing) AS missing,
           sum(undecided) AS undecided
    FROM check_counts JOIN check_heuristics USING (check_id, position)
    WHERE region = 'own' AND coalesce(remaining_splits LIKE '%' || split || '%', true)
    GROUP BY check_id, position
) c ON c.check_id = h.check_id AND c.position = h.position
LEFT JOIN (
    SELECT check_id, position,
           sum(count) FILTER (WHERE region = 'own' AND kind = 'overestimates') AS overestimates,
           sum(count) FILTER (WHERE region = 'own' AND kind = 'inconsistent_edges')
               AS inconsistent_edges,
           sum(count) FILTER (WHERE region = 'own' AND kind = 'negative') AS negative,
           sum(count) FILTER (WHERE region = 'own' AND kind = 'nonzero_goals') AS nonzero_goals,
           sum(count) FILTER (WHERE region <> 'own') AS beyond
    FROM check_findings JOIN check_heuristics USING (check_id, position)
    WHERE other IS NULL AND coalesce(remaining_splits LIKE '%' || split || '%', true)
    GROUP BY check_id, position
) f ON f.check_id = h.check_id AND f.position = h.position
