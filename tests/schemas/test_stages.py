"""A step's declaration is checked against its function and against the other steps."""

import pickle
import subprocess
import sys
from dataclasses import replace
from importlib.metadata import version

import pytest

from rezeptwerk.cleaning.dataset.outputs import join_outputs
from rezeptwerk.cleaning.images.stage import check_photos
from rezeptwerk.cleaning.stages import STAGE_MODULES, load_stages
from rezeptwerk.cleaning.text.stage import select_latest
from rezeptwerk.cleaning.text.tables import CLEANED, LATEST
from rezeptwerk.schemas.stage import check_order, reduce_step
from rezeptwerk.schemas.tables import VERSION_TABLES


def test_the_stages_fit_together_and_write_every_table_of_a_version():
    stages = load_stages()
    assert [stage.name for stage in stages] == list(STAGE_MODULES)
    check_order([*stages, replace(stages[-1], steps=(join_outputs,))])
    steps = [join_outputs, *(step for stage in stages for step in stage.steps)]
    assert {table for step in steps for table in step.outputs} >= set(VERSION_TABLES)
    for number, stage in enumerate(stages):
        assert all(map(version, stage.libraries))
        assert {step.starts_after for step in stage.steps} <= {None, *list(STAGE_MODULES)[:number]}


def test_a_table_is_written_once_and_before_it_is_read():
    text, parse, *_ = load_stages()
    with pytest.raises(TypeError, match="read_lines reads cleaned, which no earlier step writes"):
        check_order([parse, text])
    with pytest.raises(TypeError, match="select_latest writes latest, but that name is taken"):
        check_order([text, replace(text, steps=(select_latest,))])


def test_a_step_declares_settings_and_resources_in_its_signature():
    assert check_photos.settings == {"settings": "images", "shard_settings": "shards"}
    assert check_photos.resources == ("read_photo", "keep_prepared")
    assert pickle.loads(pickle.dumps(check_photos)) is check_photos


def test_a_parameter_that_is_not_declared_is_refused():
    def count(database, cleaned, mentions): ...

    with pytest.raises(TypeError, match="count do not fit its declaration: latest, mentions"):
        reduce_step(inputs=[CLEANED, LATEST], outputs=[])(count)


def test_the_names_of_the_stages_are_cheap_to_import():
    code = "import sys, rezeptwerk.cleaning.stages; sys.exit('pyarrow' in sys.modules)"
    assert subprocess.run([sys.executable, "-P", "-c", code]).returncode == 0
