"""An audio file as samples, provided that it is whole."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import soundfile
from numpy.typing import NDArray

from .errors import InputError

MAX_MINUTES = 30

_MIN_RATE = 4000
_CUT_SHORT = "is cut short, as by a download that stopped. Copy or export it again."
_STREAMED_SIZE = 0x7F000000
"""A WAV file written as a stream gives a size above this, in place of the one that it could not know."""
_PADDING_SECONDS = 0.15
"""A compressed file's header may count this much that the encoder added."""
_FFMPEG_OPTIONS = {"format_whitelist": "mp3,mov,aac,webm"}
"""Playlists, which could name other files, are not among the formats allowed."""
_OGG_HEADER_BYTES = 27
_OGG_LAST_PAGE = 0x04
_MPEG_1_KILOBITS = (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0)
_MPEG_2_KILOBITS = (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0)


class AudioError(InputError):
    def __init__(self, path: Path, fault: str) -> None:
        super().__init__(f"{path} {fault}")
        self.args = (path, fault)  # So that it can be raised in a worker process.
        self.fault = fault
        """The rest of a sentence that begins with the file's name."""


class Decoded(NamedTuple):
    channels: NDArray[np.float32]
    """Frames by channels."""
    rate: int


def decode_audio(path: Path) -> Decoded:
    if not path.is_file():
        raise AudioError(path, "does not exist.")
    decoded = _with_libsndfile(path) or _with_ffmpeg(path)
    if not np.isfinite(decoded.channels).all():
        raise AudioError(path, "holds samples that are not numbers. Export it again.")
    return decoded


def sample_rate_of(path: Path) -> int | None:
    """From the header alone. None for a file that cannot be read."""
    with suppress(soundfile.LibsndfileError, OSError):
        return int(soundfile.info(path).samplerate)
    import av

    with (
        suppress(av.FFmpegError, IndexError, OSError),
        path.open("rb") as file,
        av.open(file, "r", options=_FFMPEG_OPTIONS) as media,
    ):
        return int(media.streams.audio[0].sample_rate)
    return None


def _with_libsndfile(path: Path) -> Decoded | None:
    """Not MP3, of which libsndfile reads only the start when a varying bit rate misleads its estimate."""
    with suppress(soundfile.LibsndfileError), soundfile.SoundFile(path) as file:
        if file.format == "MP3":
            return None
        if _wav_is_cut(file.extra_info) or (file.format == "OGG" and _ogg_is_cut(path.read_bytes())):
            raise AudioError(path, _CUT_SHORT)
        _check_length(path, file.frames, file.samplerate)
        return Decoded(file.read(dtype="float32", always_2d=True), file.samplerate)
    return None


def _wav_is_cut(log: str) -> bool:
    sizes = re.search(r"^data : (?P<promised>\d+) \(should be (?P<found>\d+)\)", log, re.MULTILINE)
    return sizes is not None and int(sizes["found"]) * 1.01 < int(sizes["promised"]) < _STREAMED_SIZE


def _ogg_is_cut(data: bytes) -> bool:
    """A whole file ends in a whole page that is marked as the last (RFC 3533, section 6)."""
    page = data[data.rfind(b"OggS\0") :]
    header, rest = page[:_OGG_HEADER_BYTES], page[_OGG_HEADER_BYTES:]
    if len(header) < _OGG_HEADER_BYTES:
        return True
    flags, segments = header[5], header[26]
    return not flags & _OGG_LAST_PAGE or len(rest) < segments + sum(rest[:segments])


def _with_ffmpeg(path: Path) -> Decoded:
    import av

    blocks, length, rate, last_packet = [], 0, 0, b""
    try:
        with path.open("rb") as file, av.open(file, "r", options=_FFMPEG_OPTIONS) as media:
            stream = media.streams.audio[0]
            to_floats = av.AudioResampler(format="fltp")
            for packet in media.demux(stream):
                last_packet = bytes(packet) or last_packet
                for frame in stream.decode(packet):
                    rate, length = frame.sample_rate, length + frame.samples
                    _check_length(path, length, rate)
                    blocks += [block.to_ndarray().T for block in to_floats.resample(frame)]
            if blocks and _is_cut(media.format.name, stream, length / rate, last_packet):
                raise AudioError(path, _CUT_SHORT)
    except AudioError:
        raise
    except (av.FFmpegError, IndexError, OSError, ValueError):
        blocks = []
    if not blocks:
        raise AudioError(path, "cannot be read as audio. Export it again as WAV, FLAC, MP3, Ogg or M4A.")
    return Decoded(np.concatenate(blocks).astype(np.float32), rate)


def _is_cut(container: str, stream: Any, seconds: float, last_packet: bytes) -> bool:
    if container == "mp3" and len(last_packet) < _mp3_frame_bytes(last_packet, stream.sample_rate):
        return True
    # Bare AAC, and MP3 without its encoder's header (which sets the start), have only an estimated length.
    estimated = container == "aac" or (container == "mp3" and not stream.start_time)
    if estimated or not stream.duration:
        return False
    return bool(seconds < stream.duration * stream.time_base - _PADDING_SECONDS)


def _mp3_frame_bytes(frame: bytes, rate: int) -> int:
    """The least size of a Layer III frame, by its own header (ISO 11172-3); 0 for anything else, as a tag."""
    if len(frame) < 3 or frame[0] != 0xFF or frame[1] & 0b1110_0110 != 0b1110_0010:
        return 0
    samples, kilobits = (1152, _MPEG_1_KILOBITS) if frame[1] & 0b1000 else (576, _MPEG_2_KILOBITS)
    return samples * kilobits[frame[2] >> 4] * 1000 // (8 * rate)


def _check_length(path: Path, frames: int, rate: int) -> None:
    if rate < _MIN_RATE:
        raise AudioError(path, f"has a sample rate of {rate} Hz, which is too low for speech.")
    if frames > MAX_MINUTES * 60 * rate:
        raise AudioError(path, f"is longer than the limit of {MAX_MINUTES} minutes. Cut it into sentences.")
