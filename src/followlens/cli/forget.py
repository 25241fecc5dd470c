"""`forget`."""

import sys

import click

from followlens.cli.output import printable
from followlens.errors import FollowlensError


@click.command()
@click.argument("account")
@click.option("--yes", is_flag=True, help="Do not ask.")
@click.option("--unseen", is_flag=True, help="Keep out an account that nothing stored names yet.")
def forget(account: str, yes: bool, unseen: bool) -> None:
    """Erase an account for good, and keep it out of later crawls and imports.

    ACCOUNT is an id, a handle or a profile's link. This cannot be undone.
    """
    from followlens.pipeline import forget as stage
    from followlens.pipeline.ingest import describe
    from followlens.settings import load_settings

    settings = load_settings()
    subject = stage.identify(settings, account)
    if not (subject.is_known or unseen):
        raise FollowlensError(
            f"Nothing stored names {subject.account_id}. Check the spelling (a handle of digits "
            "needs its @), or add --unseen to keep it out all the same."
        )
    if not subject.is_forgotten:
        for label, text in [
            ("Account", subject.account_id),
            ("Also as", ", ".join(subject.aliases)),
            ("Name", ", ".join(subject.names)),
            ("Records", describe(subject.counts)),
        ]:
            if text:
                click.echo(printable(f"{label + ':':9}{' '.join(text.split())}"))
        if not (yes or _confirmed()):
            raise FollowlensError("Nothing was erased. Answer y, or give --yes.")
    waits_for = stage.forget(settings, subject).waits_for
    if waits_for:
        click.echo(
            "The account is hidden. Some stored copies are in use, and are purged by the next "
            "`followlens run` or nightly DAG, or by this command."
        )
    elif subject.is_forgotten:
        click.echo("The account was forgotten before, and is purged.")
    else:
        click.echo("The account is hidden and purged. The next `followlens run` trains without it.")


def _confirmed() -> bool:
    click.echo("Erase it for good? [y/N] ", nl=False, err=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


COMMANDS: list[click.Command] = [forget]
