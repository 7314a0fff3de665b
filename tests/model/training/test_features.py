import pytest
import timm
import torch
from PIL import Image
from safetensors.torch import load_file, save_file

from rezeptwerk.common.errors import InputError
from rezeptwerk.model.data.recipes import read_split
from rezeptwerk.model.networks.backbone import Backbone
from rezeptwerk.model.presets import PRESETS, vary
from rezeptwerk.model.training.inputs import prepare_inputs
from tests.model.support import CPU, QUICK, real_weights, samples, write_shards

RAMP = Image.linear_gradient("L")
GRADIENTS = Image.merge("RGB", [RAMP, Image.radial_gradient("L"), RAMP.rotate(90)])


@pytest.fixture
def photos(tmp_path):
    shards = write_shards(tmp_path / "shards", train=samples("train", 1)[:2])
    return [example.photos[0] for example in read_split(shards, "train")]


def backbone_of(preset):
    return Backbone(preset.backbone, real_weights(preset), CPU)


def test_dinov2_in_timm_gives_the_features_of_its_publishers_code():
    backbone = backbone_of(vary(PRESETS["small"], backbone={"grid": 4}))
    features = backbone.encode([GRADIENTS])[0]
    assert features.shape == backbone.shape == (17, 384)
    # From `transformers.Dinov2Model` 5.27: the class token, and the mean of the second region's patches.
    assert features[0, :4].tolist() == pytest.approx([0.7169, 1.2157, 0.5432, -2.2546], abs=0.01)
    assert features[2, :4].tolist() == pytest.approx([0.8433, -2.8292, -0.2824, -4.4733], abs=0.01)


@pytest.mark.parametrize(("letter", "shape"), [("b", (50, 512)), ("d", (50, 2048)), ("e", (26, 2048))])
def test_the_thesiss_backbones_load_a_file_in_timms_layout(tmp_path, letter, shape):
    config = PRESETS[f"thesis-{letter}"].backbone
    assert timm.get_pretrained_cfg(config.architecture).hf_hub_id == config.weights.repository
    with torch.device("meta"):
        layout = timm.create_model(config.architecture).state_dict()
    # VGG's fully connected layers would make the file 550 MB.
    state = {
        name: torch.full((1,) if "pre_logits" in name else value.shape, 1e-3).to(value.dtype)
        for name, value in layout.items()
    }
    save_file(state, tmp_path / "model.safetensors")
    backbone = Backbone(config, tmp_path / "model.safetensors", CPU)
    assert all((parameter == 1e-3).all() and parameter.requires_grad for parameter in backbone.parameters())
    assert backbone.encode([GRADIENTS])[0].shape == backbone.shape == shape


def test_a_missing_weight_is_never_left_random(tmp_path):
    state = load_file(real_weights(QUICK))
    del state["conv1.weight"]
    save_file(state, tmp_path / "partial.safetensors")
    with pytest.raises(InputError, match=r"partial\.safetensors holds no weights.*conv1\.weight"):
        Backbone(QUICK.backbone, tmp_path / "partial.safetensors", CPU)


def test_a_photo_is_encoded_once_unless_its_file_is_damaged(tmp_path, photos):
    backbone, calls = backbone_of(QUICK), []
    backbone.register_forward_hook(lambda *_: calls.append(1))
    prepare_inputs(backbone, tmp_path, photos * 2)
    sound = prepare_inputs(backbone, tmp_path, photos).stack(photos)
    assert len(calls) == 2
    [file] = tmp_path.rglob("*.safetensors")
    assert file.name.startswith(photos[0].shard_sha256)
    content = file.read_bytes()
    file.unlink()
    file.write_bytes(content[:-1])
    assert torch.equal(prepare_inputs(backbone, tmp_path, photos).stack(photos), sound)
    assert len(calls) == 4
    assert torch.equal(backbone.encode([photos[0].read()])[0], sound[0])


def test_another_backbone_has_its_own_features(tmp_path, photos):
    for backbone in map(backbone_of, (QUICK, PRESETS["tiny"])):
        assert prepare_inputs(backbone, tmp_path, photos).read(photos[0]).shape == backbone.shape
