import click

from chamfer_eval.cli.console import show, write


@click.command()
@click.argument("name", required=False)
def profiles(name: str | None) -> None:
    """List the profiles, or print one as YAML to copy and edit."""
    from chamfer_eval.output.rulings import ruled_table
    from chamfer_eval.profile import builtin_names, builtin_text, read_document

    if name is not None:
        write(builtin_text(name.lower()))
        return
    table = ruled_table("profile", "fidelity", "what it scores")
    for builtin in builtin_names():
        data = read_document(builtin).data
        table.add_row(builtin, data["fidelity"], data["title"])
    show(table)
