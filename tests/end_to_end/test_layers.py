"""scripts/check-layers, on small made-up source trees."""

import subprocess

import pytest
from program import ROOT


def check(folder, includes):
    for source, header in includes:
        (folder / source).parent.mkdir(parents=True, exist_ok=True)
        with (folder / source).open("a") as file:
            file.write(f'#include "{header}"\n')
    command = [ROOT / "scripts/check-layers", folder]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    "includes",
    [
        [("daemon/a/a.cpp", "daemon/b/b.hpp"), ("daemon/b/b.hpp", "daemon/a/a.hpp")],
        [("daemon/a/a.cpp", "daemon/a/x/x.hpp"), ("daemon/a/x/x.cpp", "daemon/a/a.hpp")],
        [("daemon/a/x/x.cpp", "daemon/b/b.hpp"), ("daemon/b/b.cpp", "daemon/a/y/y.hpp")],
        [
            ("daemon/a.cpp", "milter/b.hpp"),
            ("milter/b.cpp", "classifier/c.hpp"),
            ("classifier/c.cpp", "daemon/a.hpp"),
        ],
    ],
    ids=["neighbours", "folder and subfolder", "through subfolders", "three"],
)
def test_a_circle_fails_and_each_of_its_includes_is_named(scratch, includes):
    done = check(scratch, includes)
    assert done.returncode == 1
    for source, header in includes:
        assert f"{source} includes {header}" in done.stdout


def test_dependencies_that_point_one_way_pass(scratch):
    includes = [
        ("daemon/main.cpp", "daemon/a/a.hpp"),
        ("daemon/a/a.cpp", "daemon/a/a.hpp"),
        ("daemon/a/a.cpp", "daemon/b/b.hpp"),
        ("daemon/a/x/x.cpp", "daemon/a/a.hpp"),
        ("daemon/b/b.cpp", "daemon/log.hpp"),
    ]
    assert check(scratch, includes).returncode == 0
