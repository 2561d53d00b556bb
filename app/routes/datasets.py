"""/api/v1/datasets"""

import shutil
from functools import cache, partial

from fastapi import APIRouter, Request
from starlette.datastructures import UploadFile

from rnn_core import limits
from rnn_core.data.tasks.builtin import BUILT_IN

from ..http import bodies, openapi
from ..replies import datasets as replies
from ..schemas.library import DatasetDetails, DatasetList, DatasetSummary, DatasetUpload, UploadedDataset
from ..schemas.response import errors
from ..services import CHANGES_WHAT_IS_STORED, refuse_changes, services
from ..storage import scratch
from ..storage.dataset_files import DAMAGED
from ..workers import large_tables

router = APIRouter(prefix="/api/v1/datasets", tags=["Data sets"])


@cache
def _built_in_details(dataset_id: str) -> DatasetDetails:
    return DatasetDetails(**replies.details(dataset_id, BUILT_IN[dataset_id].dataset()))


@router.get("", summary="List the built-in tasks and the uploaded data sets")
def list_datasets(request: Request) -> DatasetList:
    listed = [DatasetSummary(**replies.summary(*pair)) for pair in BUILT_IN.items()]
    for dataset_id, (heading, is_whole) in services(request).datasets.headings().items():
        listed.append(
            DatasetSummary(**replies.summary(dataset_id, heading), problem=None if is_whole else DAMAGED)
        )
    return DatasetList(datasets=listed)


@router.post(
    "",
    summary="Upload a data set",
    status_code=201,
    responses=errors(403, 413, 422, 429, 507),
    openapi_extra=openapi.form(DatasetUpload),
)
async def add_dataset(request: Request) -> UploadedDataset:
    """A table of texts or measurements, CoNLL, plain text, or a zip of labelled folders."""
    shared = services(request)
    async with bodies.form(request, shared.file_limit(limits.ARCHIVE_BYTES)) as fields:
        file, upload = fields["file"], bodies.validate(DatasetUpload, {**fields, "file": b""})
        assert isinstance(file, UploadFile)
        if upload.store:
            refuse_changes(request)
        is_large = large_tables.is_large(await file.read(8), file.size or 0)

        def read() -> UploadedDataset:
            with scratch.folder() as folder:
                with (path := folder / "upload").open("wb") as copy:
                    file.file.seek(0)
                    shutil.copyfileobj(file.file, copy, 2**20)
                job = partial(replies.of_an_upload, path, file.filename or "", upload.hints(), upload.store)
                described, content = large_tables.apart(request, job) if is_large else job()
            described["id"] = shared.datasets.save(content) if content else None
            return UploadedDataset(**described)

        return await shared.workload.for_file(is_large).run(read)


@router.get("/{dataset_id}", summary="Describe a data set", responses=errors(404, 422, 429))
async def describe_dataset(request: Request, dataset_id: str) -> DatasetDetails:
    shared = services(request)
    if dataset_id in BUILT_IN:
        return await shared.workload.files.run(lambda: _built_in_details(dataset_id))
    path = shared.datasets.path(dataset_id)
    job, is_large = partial(replies.of_a_stored_one, dataset_id, path), path.stat().st_size > 5_000_000
    return await shared.workload.for_file(is_large).run(
        lambda: DatasetDetails(**large_tables.apart(request, job) if is_large else job())
    )


@router.delete(
    "/{dataset_id}",
    summary="Delete an uploaded data set",
    dependencies=CHANGES_WHAT_IS_STORED,
    status_code=204,
    responses=errors(403, 404, 507),
)
def delete_dataset(request: Request, dataset_id: str) -> None:
    services(request).datasets.delete(dataset_id)
