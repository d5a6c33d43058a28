"""Looks at what is stored, the way an auditor would."""

from sqlalchemy import select

from deskhand.infra.store.tables import metadata


async def contents(database):
    """Every row of every table."""
    async with database.read() as connection:
        return {
            table.name: (await connection.execute(select(table).order_by(*table.primary_key))).all()
            for table in metadata.sorted_tables
        }


async def tables_with(database, *words):
    return {
        name
        for name, rows in (await contents(database)).items()
        if any(w.lower() in str(value).lower() for row in rows for value in row for w in words)
    }


def files_with(folder, *words):
    files = {path.name: path.read_bytes().lower() for path in folder.rglob("*") if path.is_file()}
    return {
        name for name, raw in files.items() if any(word.lower().encode() in raw for word in words)
    }
