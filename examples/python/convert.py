"""python3 convert.py LIBRARY INPUT OUTPUT.glb: converts a model through smelt's C API, with its files in memory.

LIBRARY is libsmelt.so or smelt.dll. The model may use any file in its folder.
"""
import ctypes
import json
import sys
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path
from typing import Any

PROGRESS = CFUNCTYPE(None, c_void_p, c_size_t, c_size_t, c_char_p)
READ = CFUNCTYPE(c_int, c_void_p, c_char_p, POINTER(c_char_p), POINTER(c_size_t))
WRITE = CFUNCTYPE(c_int, c_void_p, c_char_p, c_void_p, c_size_t)


def load(library: str) -> ctypes.CDLL:
    smelt = ctypes.CDLL(library)
    smelt.smelt_job_new.restype = c_void_p
    smelt.smelt_job_report.restype = c_char_p
    return smelt


def run(smelt: ctypes.CDLL, command: str, options: dict[str, Any], folder: Path) -> tuple[dict[str, Any], dict[str, bytes]]:
    """Returns the report, and the files that the command wrote."""
    paths = [file.relative_to(folder).as_posix().encode() for file in folder.rglob("*") if file.is_file()]
    inputs: dict[bytes, bytes] = {}  # keeps them alive while smelt reads them
    outputs: dict[str, bytes] = {}

    @READ
    def read(_user: int, path: bytes, data: Any, size: Any) -> int:
        inputs[path] = (folder / path.decode()).read_bytes()
        data[0], size[0] = inputs[path], len(inputs[path])
        return 0

    @WRITE
    def write(_user: int, path: bytes, data: int, size: int) -> int:
        outputs[path.decode()] = ctypes.string_at(data, size)
        return 0

    @PROGRESS
    def progress(_user: int, done: int, total: int, label: bytes) -> None:
        print(f"{done}/{total} {label.decode()}", file=sys.stderr)

    job = c_void_p(smelt.smelt_job_new(command.encode(), json.dumps(options).encode()))
    try:
        smelt.smelt_job_set_progress(job, progress, None)
        smelt.smelt_job_set_files(job, (c_char_p * len(paths))(*paths), c_size_t(len(paths)), read, write, None)
        smelt.smelt_job_run(job)
        return json.loads(smelt.smelt_job_report(job)), outputs
    finally:
        smelt.smelt_job_free(job)


def main(library: str, source: str, output: str) -> int:
    report, files = run(load(library), "convert", {"input": Path(source).name, "output": "converted.glb"}, Path(source).parent)
    print(json.dumps(report))
    if report["ok"]:
        Path(output).write_bytes(files["converted.glb"])
    return 0 if report["ok"] else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
