import asyncio
from datetime import timedelta

import pytest
from pydantic import ValidationError
from sqlalchemy import select

from deskhand.features.accounts import (
    AlreadySetUp,
    AuditLog,
    Caller,
    LastAdmin,
    NameTaken,
    NewUser,
    NotAnAdminKey,
    Scope,
    Sessions,
    Throttled,
    UnknownUser,
    UserChange,
    Users,
    WrongPassword,
    throttle,
)
from deskhand.infra.store.tables import accounts

PASSWORD = "a long enough password"
ADMIN_KEY = Caller("key:admin", frozenset({Scope.ADMIN}))


def new(name, role="reviewer"):
    return NewUser(name=name, password=PASSWORD, role=role)


def sign_in(database, name="day-shift", password=PASSWORD, address="here"):
    return Sessions(database).sign_in(name, password, address=address)


async def outcomes(*attempts):
    results = await asyncio.gather(*attempts, return_exceptions=True)
    return sorted(type(result).__name__ for result in results)


@pytest.fixture
async def database(replicas):
    await Users(replicas[0]).add(new("day-shift"), by="test")
    return replicas[0]


async def test_a_session_is_known_on_every_replica_until_it_is_signed_out(database, replicas):
    session = await sign_in(database, " Day-Shift")
    assert await Sessions(replicas[1]).look_up(session.token) == session
    assert (session.name, session.may(Scope.REVIEW), session.may(Scope.ADMIN)) == (
        "day-shift",
        True,
        False,
    )
    await Sessions(replicas[1]).sign_out(session.token)
    assert await Sessions(database).look_up(session.token) is None


async def test_a_session_expires(database, monkeypatch):
    monkeypatch.setattr("deskhand.features.accounts.sessions.LIFETIME", timedelta(0))
    assert await Sessions(database).look_up((await sign_in(database)).token) is None


async def test_a_form_needs_the_token_of_its_own_session(database):
    one, other = await sign_in(database), await sign_in(database)
    assert one.has_csrf_token(one.csrf_token)
    assert not any(map(one.has_csrf_token, (other.csrf_token, one.token, "", "\ud800")))


async def test_no_password_or_token_is_stored(database):
    session = await sign_in(database)
    async with database.read() as connection:
        tables = (accounts.users, accounts.sessions, accounts.audit_log)
        stored = str([(await connection.execute(select(table))).all() for table in tables])
        password_hash = await connection.scalar(select(accounts.users.c.password_hash))
    assert password_hash.startswith("$argon2id$")
    assert PASSWORD not in stored
    assert session.token not in stored


@pytest.mark.parametrize("change", [{"disabled": True}, {"password": "another long password"}])
async def test_disabling_or_a_new_password_ends_the_sessions_for_good(database, change):
    session, users = await sign_in(database), Users(database)
    await users.change("day-shift", UserChange(**change), by="test")
    with pytest.raises(WrongPassword):
        await sign_in(database)
    await users.change("day-shift", UserChange(disabled=False), by="test")
    assert await Sessions(database).look_up(session.token) is None


async def test_a_new_user_does_not_inherit_the_sessions_of_a_deleted_namesake(database):
    session, users = await sign_in(database), Users(database)
    with pytest.raises(NameTaken):
        await users.add(new("DAY-SHIFT"), by="test")
    await users.delete("day-shift", by="test")
    with pytest.raises(UnknownUser):
        await users.delete("day-shift", by="test")
    await users.add(new("day-shift"), by="test")
    assert await Sessions(database).look_up(session.token) is None


async def test_a_new_role_holds_at_once_and_is_audited(database):
    session = await sign_in(database)
    await Users(database).change("day-shift", UserChange(role="admin"), by="boss")
    assert (await Sessions(database).look_up(session.token)).may(Scope.ADMIN)
    entries = await AuditLog(database).page(limit=5)
    assert [(e.by, e.action, e.subject, e.detail) for e in entries] == [
        ("boss", "user.change", "day-shift", "role admin"),
        ("test", "user.add", "day-shift", "role reviewer"),
    ]


async def test_changing_ones_password_needs_the_current_one_and_leaves_one_session(database):
    sessions, old = Sessions(database), await sign_in(database)
    with pytest.raises(WrongPassword):
        await sessions.change_password(old, current="wrong", new="新的密码" * 3, address="here")
    with pytest.raises(ValidationError, match="from 12 to 256"):
        await sessions.change_password(old, current=PASSWORD, new="short", address="here")
    now = await sessions.change_password(old, current=PASSWORD, new="新的密码" * 3, address="here")
    assert [await sessions.look_up(s.token) for s in (old, now)] == [None, now]


async def test_of_visitors_who_race_to_be_the_first_admin_one_wins(replicas):
    for key in (None, Caller("key:shop", frozenset({Scope.SUBMIT, Scope.REVIEW}))):
        with pytest.raises(NotAnAdminKey):
            await Users(replicas[0]).add_first_admin(new("first"), key=key)
    assert not await Users(replicas[0]).has_admin()
    race = (Users(replicas[n % 2]).add_first_admin(new(f"u{n}"), key=ADMIN_KEY) for n in range(4))
    assert await outcomes(*race) == [AlreadySetUp.__name__] * 3 + ["User"]
    assert [user.role for user in await Users(replicas[1]).all()] == ["admin"]


async def test_the_last_admin_stays_even_when_two_remove_each_other(replicas):
    one, other = map(Users, replicas)
    for name in "ab":
        await one.add(new(name, "admin"), by="test")
    race = one.delete("a", by="b"), other.delete("b", by="a")
    assert await outcomes(*race) == ["LastAdmin", "NoneType"]
    [last] = await one.all()
    for change in (UserChange(disabled=True), UserChange(role="reviewer")):
        with pytest.raises(LastAdmin):
            await one.change(last.name, change, by="test")
    assert await one.all() == [last]
    assert len(await AuditLog(replicas[0]).page(limit=9)) == 3


@pytest.mark.parametrize("name", ["day-shift", "nobody", "no\0body\ud800"], ids=ascii)
async def test_wrong_passwords_are_throttled_across_replicas_for_any_name(database, replicas, name):
    attempts = (sign_in(replicas[n % 2], name, "wrong\ud800") for n in range(8))
    assert await outcomes(*attempts) == ["Throttled"] * 3 + ["WrongPassword"] * 5
    with pytest.raises(Throttled) as refusal:
        await sign_in(database, name.upper())
    assert refusal.value.headers == {"Retry-After": "60"}
    assert await sign_in(database, address="elsewhere"), "a stranger locks nobody out"


@pytest.mark.parametrize(("limit", "varied"), [("PER_NAME", "address"), ("PER_ADDRESS", "name")])
async def test_varying_the_name_or_the_address_is_throttled_too(
    database, monkeypatch, limit, varied
):
    monkeypatch.setattr(throttle, limit, throttle.AttemptLimit(2, 600))
    attempts = (sign_in(database, password="wrong", **{varied: f"v{n}"}) for n in range(3))
    assert await outcomes(*attempts) == ["Throttled", "WrongPassword", "WrongPassword"]


async def test_the_addresses_of_one_ipv6_network_count_as_one(database):
    attempts = (sign_in(database, password="wrong", address=f"2001:db8::{n}") for n in range(6))
    assert await outcomes(*attempts) == ["Throttled"] + ["WrongPassword"] * 5


async def test_a_rush_is_turned_away_and_not_queued(database, monkeypatch):
    monkeypatch.setattr(throttle, "MAX_UNDER_WAY", 2)
    sessions = Sessions(database)
    for _ in range(2):
        rush = (sessions.sign_in("day-shift", PASSWORD, address=f"{n}") for n in range(3))
        assert await outcomes(*rush) == ["Session", "Session", "Throttled"]


async def test_right_passwords_use_up_nothing(database):
    assert len({(await sign_in(database)).token for _ in range(7)}) == 7


@pytest.mark.parametrize("name", ["", "key:admin", "two words", "..", "a/b", "x" * 65, "a\u202eb"])
def test_a_name_that_could_mislead_is_refused(name):
    with pytest.raises(ValidationError, match="name"):
        new(name)
