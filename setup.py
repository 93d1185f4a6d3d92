"""What pyproject.toml cannot say: kb/ and rules/ ship inside the package, and kernels/ is compiled."""

from pathlib import Path

from setuptools import Extension, find_packages, setup

KNOWLEDGE = {"twoears_expert.kb": "kb", "twoears_expert.rules": "rules"}
KERNELS = Extension(
    "twoears_expert.frontend._kernels",
    sources=sorted(map(str, Path("kernels").glob("*.c"))),
    depends=sorted(map(str, Path("kernels").glob("*.h"))),
    extra_compile_args=["-O3", "-ffp-contract=fast", "-fno-math-errno", "-fvisibility=hidden"],
    py_limited_api=True,
)

setup(
    ext_modules=[KERNELS],
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
    packages=[*find_packages(include=["twoears_expert*"]), *KNOWLEDGE],
    package_dir={"twoears_expert": "twoears_expert", **KNOWLEDGE},
)
