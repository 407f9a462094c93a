"""A stand-in for your shop: what a system needs in order to receive effects. It has no login.

    python -m casewright_support.example_shop --port 8090

It refunds an order as often as it is asked under new keys. Only casewright's guard prevents that.
"""

import argparse
import asyncio
import json
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

import uvicorn
from fastapi import FastAPI, Header, HTTPException
from pydantic import BaseModel, Field

Booking = dict[str, Any]
Key = Annotated[str, Header(alias="Idempotency-Key", min_length=1)]

REFUNDS = "refunds"
CHANGES = "order-changes"


class Refund(BaseModel):
    order_id: str = Field(min_length=1)
    amount: Decimal = Field(gt=0)
    currency: str


class OrderChange(BaseModel):
    order_id: str = Field(min_length=1)
    change: str | dict[str, Any]
    address: str | None = Field(default=None, exclude_if=lambda address: address is None)


class Books:
    """No method awaits, so two requests with one key cannot both find it unused."""

    def __init__(self, file: Path | None) -> None:
        self._file = file
        self._by_key: dict[str, Booking] = (
            json.loads(file.read_text()) if file and file.exists() else {}
        )

    def book(self, kind: str, key: str, request: BaseModel) -> Booking:
        booking = {"kind": kind, "key": key, **request.model_dump(mode="json")}
        if self._by_key.setdefault(key, booking) != booking:
            raise HTTPException(422, "This key was used for another request.")
        if self._file:
            draft = self._file.with_suffix(".new")
            draft.write_text(json.dumps(self._by_key, indent=2))
            draft.replace(self._file)
        return booking

    def outcome(self, key: str) -> Booking:
        if key not in self._by_key:
            raise HTTPException(404, "Nothing was booked under this key.")
        return self._by_key[key]

    def listed(self, kind: str) -> list[Booking]:
        return [each for each in self._by_key.values() if each["kind"] == kind]


def create_app(file: Path | None = None) -> FastAPI:
    """The example shop has these routes. `--books FILE` keeps its bookings.

    - `POST /refunds` books `{"order_id", "amount", "currency"}`, once for each key, but any number
      of times for an order.
    - `POST /order-changes` books `{"order_id", "change"}` likewise, with an `address` if the change
      is `address`.
    - `GET /outcomes/KEY` answers 200 with the booking, or 404.
    - `GET /refunds` and `GET /order-changes` list the bookings.
    - `PUT /hold` and `DELETE /hold` start and stop holding back the answers, to test a crash.
    """
    app = FastAPI(title="Example shop", docs_url=None, redoc_url=None)
    books = Books(file)
    may_answer = asyncio.Event()
    may_answer.set()

    async def book(kind: str, key: str, request: BaseModel) -> Booking:
        booking = books.book(kind, key, request)
        await may_answer.wait()
        return booking

    @app.post("/refunds", status_code=201)
    async def refund(request: Refund, key: Key) -> Booking:
        return await book(REFUNDS, key, request)

    @app.post("/order-changes", status_code=201)
    async def change_order(request: OrderChange, key: Key) -> Booking:
        if request.change == "address" and not request.address:
            raise HTTPException(422, "A change of address needs the new `address`.")
        return await book(CHANGES, key, request)

    @app.get("/outcomes/{key}")
    async def outcome(key: str) -> Booking:
        return books.outcome(key)

    @app.get("/refunds")
    async def refunds() -> list[Booking]:
        return books.listed(REFUNDS)

    @app.get("/order-changes")
    async def order_changes() -> list[Booking]:
        return books.listed(CHANGES)

    @app.put("/hold", status_code=204)
    async def hold() -> None:
        """For tests: go on booking, but keep the answers back."""
        may_answer.clear()

    @app.delete("/hold", status_code=204)
    async def release() -> None:
        may_answer.set()

    return app


def main() -> None:
    parser = argparse.ArgumentParser(description="An example shop, on loopback.")
    parser.add_argument("--port", type=int, default=8090)
    parser.add_argument("--books", type=Path, help="A JSON file to keep the bookings in.")
    options = parser.parse_args()
    app = create_app(options.books)
    uvicorn.run(app, host="127.0.0.1", port=options.port, timeout_graceful_shutdown=1)


if __name__ == "__main__":
    main()
