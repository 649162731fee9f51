import click


@click.command()
def check():
    pass


@click.command()
def report():
    pass
