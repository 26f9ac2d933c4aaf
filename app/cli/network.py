"""The options that `serve` and `lab` share."""

from typing import Annotated

from typer import Option

Host = Annotated[str, Option(help="0.0.0.0 opens the server to your network.")]
Workers = Annotated[int, Option(min=1, max=64, help="More than one needs `serve` and PostgreSQL.")]
PublicUrl = Annotated[
    str | None, Option(help="The address that listeners use, behind a proxy. It may have a path.")
]
TrustedProxies = Annotated[
    list[str] | None, Option(help="An address or network whose X-Forwarded headers are believed.")
]
Share = Annotated[bool, Option("--share", help="Get a public HTTPS link through Tailscale Funnel.")]
