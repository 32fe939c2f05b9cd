"""Where a colleague could install this copy of ptorefactor from."""

import json
import re
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from ptorefactor.tree.git import Git

_REMOTE = re.compile(r"(?:https?|ssh|git)://|[\w.-]+@[\w.-]+:")
_CREDENTIALS = re.compile(r"^(https?://)[^/]*@")


def installed_from() -> tuple[str, str] | None:
    """The git URL and commit that it was installed from, or else those of the clone that it was installed from."""
    try:
        origin = json.loads(metadata.distribution("ptorefactor").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return None
    if "vcs_info" in origin:
        return _CREDENTIALS.sub(r"\1", origin["url"]), origin["vcs_info"]["commit_id"]
    return of_clone(Path(url2pathname(urlsplit(origin["url"]).path))) if "dir_info" in origin else None


def of_clone(folder: Path) -> tuple[str, str] | None:
    """Its origin, if that is on a server and has the commit that is checked out."""
    git = Git.find(folder) if folder.is_dir() else None
    if not git or git.root != folder.resolve():
        return None
    url, commit = git.ask("config", "remote.origin.url"), git.commit("HEAD")
    if url and commit and _REMOTE.match(url) and git.ask("for-each-ref", "--contains", commit, "refs/remotes/origin"):
        return _CREDENTIALS.sub(r"\1", url), commit
    return None
