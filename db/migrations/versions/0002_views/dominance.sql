CREATE VIEW dominance AS
SELECT a.dataset, a.puzzle, a.goal, a.heuristic AS a, b.heuristic AS b,
       sum(CASE WHEN f.kind = 'greater' AND f.position = a.position THEN f.count ELSE 0 END)
           AS greater,
       sum(CASE WHEN f.kind = 'equal' THEN f.count ELSE 0 END) AS equal,
       sum(CASE WHEN f.kind = 'greater' AND f.position = b.position THEN f.count ELSE 0 END)
           AS less
FROM checked_heuristics a
JOIN checked_heuristics b ON b.check_id = a.check_id AND b.position <> a.position
JOIN check_findings f ON f.check_id = a.check_id AND f.region = 'own'
 AND f.position IN (a.position, b.position) AND f.other IN (a.position, b.position)
WHERE coalesce(a.splits LIKE '%' || f.split || '%', true)
  AND coalesce(b.splits LIKE '%' || f.split || '%', true)
GROUP BY a.dataset, a.puzzle, a.goal, a.heuristic, b.heuristic
