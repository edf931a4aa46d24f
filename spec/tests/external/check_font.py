"""Checks a font's checksums with fontTools. Prints its family names, and then its Unicode map."""

import struct
import sys
from pathlib import Path

from fontTools.ttLib import TTFont


def main(path: Path) -> None:
    data = path.read_bytes()
    assert sum(word for (word,) in struct.iter_unpack(">I", data)) % 2**32 == 0xB1B0AFBA
    font = TTFont(path, checkChecksums=2)
    for tag in font.reader.keys():
        font.reader[tag]  # Reading a table checks its sum.
    print(*sorted({name.toUnicode() for name in font["name"].names if name.nameID == 1}), sep="|")
    for code, glyph in sorted(font.getBestCmap().items()):
        print(code, font.getGlyphID(glyph))


main(Path(sys.argv[1]))
