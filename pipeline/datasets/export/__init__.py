"""A dataset's labels as files: which rows, in which columns, written how."""
