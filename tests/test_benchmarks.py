"""The benchmarks are too long to run here, but a rename must not break one unnoticed."""

import ast
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_all_that_the_benchmarks_import_from_the_project_exists():
    statements = {
        ast.unparse(node)
        for path in (ROOT / "benchmarks").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module.startswith(("benchmarks", "rezeptwerk", "tests"))
    }
    assert len(statements) > 100

    result = subprocess.run(
        [sys.executable, "-"], input="\n".join(sorted(statements)), cwd=ROOT, capture_output=True, text=True
    )

    assert result.returncode == 0, result.stderr
