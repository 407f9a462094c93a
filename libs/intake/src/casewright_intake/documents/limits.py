"""Sizes past which a file is not read. Counts cover a file and all that is attached to it.

Pages and attachments up to a limit are still read, and what was left out is reported.
"""

from casewright_contracts import oversized
from casewright_intake.limits import MIB

FILE_BYTES_MAX = oversized.FILE_BYTES_MAX
"""A file: 100 MiB. An import stores a note in place of a larger one, which is then unreadable."""
EXPANDED_BYTES_MAX = 500 * MIB
"""A file, once it is unpacked: 500 MiB."""
MARKUP_BYTES_MAX = 50 * MIB
"""One text, HTML or Word XML part: 50 MiB."""
CHARACTERS_MAX = 10_000_000
"""The characters of its text."""
PAGES_MAX = 2_000
"""Its pages."""
SCANS_MAX = 200
"""Its scanned pages and pictures."""
PIXELS_MAX = 250_000_000
"""The pixels of one picture."""
ATTACHMENTS_MAX = 500
"""Its attachments."""
DEPTH_MAX = 10
"""How deeply they may be nested."""
# About 400 full pages.
BOXES_MAX = 200_000
"""The words whose places on the page are kept. Further words are still read."""

SECONDS_MAX = 900.0
"""The time to read it. No scan is begun after four fifths of that."""
MEMORY_MB_MAX = 3_000
"""The resident memory of its reader."""

# Pictures are reduced to this many pixels before they are read: A4 at about 250 dpi.
SCAN_PIXELS = 6_000_000
