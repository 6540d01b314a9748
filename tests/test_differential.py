"""Programs built by nvcc and by cukiln have the same GPU code and symbols, and behave alike."""

import os
import re
from collections import namedtuple

import pytest
from conftest import ROOT, needs_gpu
from random_program import generate

Case = namedtuple("Case", "options header source output")
SEEDS = range(int(os.environ.get("CUKILN_RANDOM_PROGRAMS", "9")))
CORPUS = sorted((ROOT / "bench" / "corpus").glob("*.cu"))


def cases(file_name):
    for text in (ROOT / "tests" / "cases" / file_name).read_text().split("\n=== ")[1:]:
        title, _, rest = text.partition("\n")
        name, _, options = title.partition(": ")
        header, source, output = re.split(r"^--- \w+\n", rest, flags=re.MULTILINE)
        yield pytest.param(Case(options.split(), header, source, output.split()), id=name.replace(" ", "-"))


def build_ours(project, output, *arguments):
    project.build("-O2", "--no-compress", *arguments, "-c", "-o", output)
    project.assert_same("nvcc.o", output)


def build_both(project, *arguments):
    project.nvcc("-O2", "--no-compress", *arguments, "-c", "-o", "nvcc.o")
    build_ours(project, "cukiln.o", *arguments)


def build_case(project, case):
    """The header is a library's for cukiln.o, and the project's own for own.o."""
    project.write("library/case.h", "#include <cstdio>\n" + case.header)
    project.write("main.cu", "#include <case.h>\n" + case.source)
    build_both(project, "-isystem", "library", "main.cu", *case.options)
    build_ours(project, "own.o", "-I", "library", "main.cu", *case.options)


def build_random(project, seed):
    header, source = generate(seed)
    project.write("library/generated.h", header)
    project.write("main.cu", source)
    build_both(project, "-isystem" if seed % 3 else "-I", "library", "main.cu")
    for tool in ("nvcc", "cukiln"):
        project.nvcc(f"{tool}.o", "-o", tool)


@pytest.mark.parametrize("case", list(cases("host.txt")))
def test_host_declarations(project, case):
    build_case(project, case)
    for name in ("nvcc.o", "cukiln.o", "own.o"):
        assert project.output_of(name, *case.options).split() == case.output, name


@pytest.mark.parametrize("case", list(cases("device.txt")))
def test_device_declarations(project, case):
    build_case(project, case)


@needs_gpu
@pytest.mark.parametrize("case", list(cases("device.txt")))
def test_device_declarations_on_a_gpu(project, case):
    build_case(project, case)
    assert project.output_of("cukiln.o", *case.options).split() == case.output


@pytest.mark.parametrize("seed", SEEDS)
def test_random_program(project, seed):
    build_random(project, seed)
    assert project.run("./cukiln").stdout == project.run("./nvcc").stdout


@needs_gpu
@pytest.mark.parametrize("seed", SEEDS)
def test_random_program_on_a_gpu(project, seed):
    build_random(project, seed)
    assert project.run("./cukiln", "gpu").stdout == project.run("./nvcc", "gpu").stdout


@pytest.mark.parametrize("source", CORPUS, ids=lambda path: path.stem)
def test_corpus(project, source):
    build_both(project, source)


@pytest.mark.parametrize("options", [["-std=c++17"], ["-std=c++20", "-rdc=true"]], ids=" ".join)
def test_the_toolkits_headers_alone(project, options):
    """Their plain functions and constant objects leave GPU code and data, though nothing uses them."""
    thrust = "device_vector execution_policy functional random sort universal_vector iterator/discard_iterator"
    headers = [f"thrust/{name}.h" for name in thrust.split()] + ["cub/cub.cuh", "cooperative_groups/reduce.h"]
    headers += [f"cuda/std/{name}" for name in ("atomic", "chrono", "complex", "iterator", "tuple")]
    project.write("main.cu", "".join(f"#include <{header}>\n" for header in headers))
    build_both(project, "main.cu", "-arch=sm_90", *options)


@needs_gpu
@pytest.mark.parametrize("source", CORPUS, ids=lambda path: path.stem)
def test_corpus_on_a_gpu(project, source):
    project.build("-O2", "-arch=native", source, "-o", "program")
    assert project.run("./program").stdout
