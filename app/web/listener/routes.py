"""The routes of an attempt that has begun. Answers have `answer_route`."""

from typing import Annotated

from fastapi import APIRouter, Path, Request

from ...store.listening.answering import ask_again_about_headphones
from ...store.listening.erasure import erase
from ...store.listening.progress import place_of
from ..site import CurrentSite
from . import arriving
from .pages import state_of
from .protocol import State
from .visitors import listener_of

router = APIRouter()
router.include_router(arriving.router)
Position = Annotated[int, Path(ge=0, le=10**6)]


@router.get("/api/{key}")
def resume(site: CurrentSite, request: Request, key: str) -> State:
    listener_id = listener_of(site, request, key)
    with site.store.read() as transaction:
        return state_of(site, key, place_of(transaction, listener_id))


@router.post("/api/{key}/headphones")
def headphones_fetched(site: CurrentSite, request: Request, key: str) -> State:
    listener_id = listener_of(site, request, key)
    place = site.store.write(lambda transaction: ask_again_about_headphones(transaction, listener_id))
    return state_of(site, key, place)


@router.delete("/api/{key}")
def withdraw(site: CurrentSite, request: Request, key: str) -> State:
    erase(site.store, listener_of(site, request, key), account="listener")
    return resume(site, request, key)
