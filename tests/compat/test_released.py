"""Nothing that a release has offered to programs may go, or change."""

from compat.library import library
from compat.surface import RELEASED, surface


def test_all_that_was_released_is_still_there(selvage):
    released = set(RELEASED.read_text().splitlines())
    kinds = {line.split()[0] for line in released}
    assert kinds == {"c", "client", "code", "command", "json", "route"}
    gone = sorted(released - surface(selvage))
    assert not gone, "\n".join(["gone or changed:", *gone])


def test_the_library_the_header_and_the_program_name_one_release(selvage):
    version = library().slv_version().decode()
    major, minor, patch = map(int, version.split("."))
    assert library().slv_version_number() == 10000 * major + 100 * minor + patch
    assert selvage.ok("--version").stdout == f"selvage {version}\n"
