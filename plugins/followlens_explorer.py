"""Puts the explorer at /followlens/, behind Airflow's login, and links to it from the menu."""

from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from airflow.configuration import conf
from airflow.plugins_manager import AirflowPlugin

if TYPE_CHECKING:
    from fastapi import FastAPI

BASE = urlsplit(conf.get("api", "base_url", fallback="")).path.rstrip("/")


@cache
def build() -> "FastAPI":
    """Every Airflow process loads its plugins, and only the API server needs these imports."""
    from airflow.api_fastapi.core_api.security import requires_authenticated

    from followlens.local.airflow.connections import task_settings
    from followlens.web.app import create_app

    return create_app(task_settings, requires_authenticated(), f"{BASE}/api/v2/auth/login")


async def explorer(scope: Any, receive: Any, send: Any) -> None:
    await build()(scope, receive, send)


class Explorer(AirflowPlugin):
    name = "followlens"
    fastapi_apps = [{"name": "followlens", "app": explorer, "url_prefix": "/followlens"}]  # noqa: RUF012
    external_views = [  # noqa: RUF012
        {"name": "Explorer", "href": f"{BASE}/followlens/", "url_route": "followlens"}
    ]
