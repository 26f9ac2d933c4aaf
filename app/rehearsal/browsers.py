"""Simulated listeners who take a study over HTTP, as a browser would."""

import asyncio
from collections.abc import Iterator

import httpx

from ...stimuli.errors import InputError, UnavailableError
from ..store.listening.progress import step_at
from ..web.listener.protocol import Consent, State
from ..web.listener.visitors import listener_named_in, simulation_headers
from ..web.site import Site
from .people import Attempt, Person, Simulated

_AT_ONCE = 8
_USER_AGENTS = {"phone": "Simulated (Android; Mobile)", "computer": "Simulated (computer)"}


def over_http(site: Site, url: str, people: Iterator[Person]) -> list[Simulated]:
    joined: list[Simulated] = []
    tls = httpx.create_ssl_context()

    async def seat() -> None:
        for person in people:
            headers = {"user-agent": f"{_USER_AGENTS[person.device]} {person.number}"}
            headers |= simulation_headers(site.store)
            async with httpx.AsyncClient(
                base_url=url.partition("?")[0], verify=tls, headers=headers, timeout=60
            ) as browser:
                for attempt in person.attempts:
                    if listener := await _take(site, browser, attempt):
                        joined.append(listener)

    async def room() -> None:
        await asyncio.gather(*(seat() for _ in range(_AT_ONCE)))

    try:
        asyncio.run(room())
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise UnavailableError(
            f"The server at {url} failed after {len(joined)} listeners: {error}"
        ) from error
    return joined


async def _take(site: Site, browser: httpx.AsyncClient, attempt: Attempt) -> Simulated | None:
    page = await browser.get("", params=attempt.query)
    if site.cookie_name("browser") not in page.cookies:
        raise InputError(
            f"{browser.base_url} does not serve this study. Give the listeners' link that `serve` printed."
        )
    consent = Consent(agreed=True, language=site.design.settings.languages[0], version=site.version, new=True)
    state = _state(await browser.post("api/consent", params=attempt.query, json=consent.model_dump()))
    if state.key is None or not state.steps:
        return None
    listener = Simulated(listener_named_in(state.key))
    while state.steps and attempt.behaviour.stays(state.steps[0].number, state.trials):
        view = state.steps[0]
        for sound in view.audio:
            (await browser.get(sound)).raise_for_status()
        # What a step holds, and its right answer, come from the study's own folder: no route tells.
        with site.store.read() as transaction:
            found = step_at(transaction, listener.id, view.position)
        assert found
        answer = attempt.behaviour.answer(found[1])
        state = _state(await browser.put(f"api/{state.key}/{view.position}", json=answer.model_dump()))
        listener.note(view.position, answer)
    return listener


def _state(response: httpx.Response) -> State:
    return State.model_validate_json(response.raise_for_status().content)
