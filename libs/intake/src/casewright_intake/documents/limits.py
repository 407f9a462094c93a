"""Sizes past which a file is not read. Counts cover a file and all that is attached to it."""

from casewright_contracts import oversized
from casewright_intake.limits import MIB

FILE_BYTES_MAX = oversized.FILE_BYTES_MAX
EXPANDED_BYTES_MAX = 500 * MIB
MARKUP_BYTES_MAX = 50 * MIB
CHARACTERS_MAX = 10_000_000
PAGES_MAX = 2_000
SCANS_MAX = 200
PIXELS_MAX = 250_000_000
ATTACHMENTS_MAX = 500
DEPTH_MAX = 10
# Further words are read, but their places are not kept: about 400 full pages.
BOXES_MAX = 200_000

SECONDS_MAX = 900.0
MEMORY_MB_MAX = 3_000

# Pictures are reduced to this many pixels before they are read: A4 at about 250 dpi.
SCAN_PIXELS = 6_000_000
