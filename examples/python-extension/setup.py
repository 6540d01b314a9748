"""python setup.py build_ext --inplace"""

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext


class BuildKernelsFirst(build_ext):
    def run(self) -> None:
        command = ["cukiln", "kernels", "scale.cu", "--arch=75,90", "-o", "build/scale.c"]
        self.make_file(["scale.cu", "factor.h"], "build/scale.c", self.spawn, [command])
        super().run()


setup(
    name="app",
    ext_modules=[Extension("app", ["module.c", "build/scale.c"], include_dirs=["build"])],
    cmdclass={"build_ext": BuildKernelsFirst},
)
