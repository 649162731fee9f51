import pytest
from pipeline.datasets.problems import ProblemOptions

from db.migrate import open_database
from pipeline.datasets.sampling import Sampling, open_source
from pipeline.jobs.context import Context
from pipeline.jobs.execute import execute
from pipeline.jobs.submit import Request, submit_labels
from pipeline.search.control import Limits
from pipeline.search.plugins import Plugins
from pipeline.settings import Settings

NO_LIMITS = Limits()


class Lab:
    """Does what `hstar label` does, with the real store and jobs, in this process."""

    def __init__(self, site, tables):
        self.site, self.folder, self.rows = site, site.folder, site.rows
        self.settings = Settings(db=str(site.settings["db"]), tables=tables)

    @property
    def database(self):
        return open_database(self.settings.db)

    def submit(
        self,
        name,
        problem,
        limits=NO_LIMITS,
        extend=False,
        optimal_moves=False,
        report=lambda stored: None,
        **sampling,
    ):
        """`problem` is a puzzle's shape, or the options for any other."""
        problem = ProblemOptions(**({"puzzle": problem} if isinstance(problem, str) else problem))
        request = Request(name, (), limits, 1, extend, optimal_moves)
        with open_source(
            name, Sampling(**sampling), problem, Plugins(), self.settings.db
        ) as source:
            return source, submit_labels(self.settings, request, source, report)

    def label(self, name, problem, **options):
        source, (database, scope, *_) = self.submit(name, problem, **options)
        context = Context.of(self.settings, "test", 1)
        while execute(context, scope):
            pass
        database.close()
        context.database.close()
        return source

    def column(self, name, columns="state"):
        rows = self.rows(f"SELECT {columns} FROM labels WHERE dataset = '{name}' ORDER BY number")
        return rows if "," in columns else [value for (value,) in rows]


@pytest.fixture
def lab(site, shared_tables):
    return Lab(site, shared_tables)


@pytest.fixture
def either_lab(either_site, shared_tables):
    return Lab(either_site, shared_tables)
