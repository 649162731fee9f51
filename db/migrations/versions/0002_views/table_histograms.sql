CREATE VIEW table_histograms AS
SELECT t.name AS table_name, v.value, v.entries,
       CAST(v.entries AS DOUBLE PRECISION) / sum(v.entries) OVER (PARTITION BY t.name) AS share
FROM pattern_databases t
JOIN pattern_database_values v ON v.table_id = t.id
