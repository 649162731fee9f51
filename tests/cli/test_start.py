def test_commands_that_only_look_import_no_compiler(labelled):
    for line in ("list", "status", "sql 'SELECT 1'"):
        imports = labelled.site.run(line, prefix=["env", "PYTHONPROFILEIMPORTTIME=1"]).err
        assert ("sqlalchemy" in imports, "numpy" in imports) == (True, False), line
