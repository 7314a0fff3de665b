import runpy
import sys
from pathlib import Path

from tests.model.support import samples, write_shards

BENCHMARKS = Path(__file__).resolve().parents[2] / "benchmarks"


def test_the_gpu_checks_run_on_a_cpu(tmp_path, monkeypatch, capsys):
    write_shards(tmp_path, train=samples("train", 2))
    monkeypatch.syspath_prepend(BENCHMARKS)
    options = ["--device=cpu", "--preset=tiny", "--tokens=200", "--steps=2"]
    monkeypatch.setattr(sys, "argv", ["gpu_checks.py", str(tmp_path), *options])
    runpy.run_path(str(BENCHMARKS / "gpu_checks.py"), run_name="__main__")
    assert capsys.readouterr().out.endswith("All checks passed.\n")
