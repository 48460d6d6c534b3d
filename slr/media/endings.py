"""Tells a clip that was cut short from a short clip. Decoders stop quietly at a clean cut."""

from pathlib import Path
from uuid import UUID

import av
from av.container import InputContainer

_SLACK = 1.0  # seconds
_LOOK = 65_536  # bytes, which is an Ogg page at its longest
_ASF_PROPERTIES = UUID("8cabdca1-a947-11cf-8ee4-00c00c205365").bytes_le


def ends_early(path: Path, container: InputContainer, stream: av.VideoStream, reached: float) -> bool:
    """Whether the file promises more than it holds. `reached` is where its last packet ends, in seconds."""
    size = path.stat().st_size
    if len(index := stream.index_entries) and index[-1].pos + index[-1].size > size:
        return True
    with path.open("rb") as file:
        head = file.read(_LOOK)
        file.seek(max(0, size - _LOOK))
        tail = file.read()
    match container.format.name.split(",")[0]:
        case "matroska" | "flv":
            return reached < (container.duration or 0) / av.time_base - _SLACK
        case "avi":
            return reached < stream.frames * float(stream.time_base) - _SLACK
        case "asf":
            return int.from_bytes(head.partition(_ASF_PROPERTIES)[2][24:32], "little") > size + _LOOK // 8
        case "gif":
            return b"\0;" not in tail.rstrip(b"\0")[-16:]
        case "apng":
            return b"IEND" not in tail
        case "ogg":
            return not int.from_bytes(tail.rpartition(b"OggS\0")[2][:1]) & 4  # the flag of a stream's last page
    return False  # MPEG streams do not say where they end
