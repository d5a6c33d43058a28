import io

import pytest
import xlsxwriter

from deskhand.contracts.documents import PastTicket
from deskhand.features.importer import BadFile, Options, read_documents


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Saves the content under `name`, and reads it with the given options."""
    folder = tmp_path_factory.mktemp("files")

    def read(content, kind=PastTicket, name="file.csv", **options):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_documents(folder / name, kind, Options(**options))

    return read


@pytest.fixture(scope="session")
def refusal(read):
    def refusal(*arguments, **options):
        with pytest.raises(BadFile) as caught:
            read(*arguments, **options)
        return str(caught.value)

    return refusal


@pytest.fixture(scope="session")
def workbook():
    """Makes an Excel file from the rows of each sheet, which start at `corner`."""

    def workbook(corner=(0, 0), **sheets):
        file = io.BytesIO()
        with xlsxwriter.Workbook(file, {"default_date_format": "dd/mm/yy"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(corner[0] + number, corner[1], row)
        return file.getvalue()

    return workbook
