import pytest
import torch
from PIL import Image
from rezeptwerk.model.features import FeatureCache, photo_key
from safetensors.torch import load_file, save_file

from rezeptwerk.model.backbone import Backbone
from rezeptwerk.model.presets import PRESETS
from tests.model.support import QUICK, photo, real_weights

CPU = torch.device("cpu")
RAMP = Image.linear_gradient("L")
GRADIENTS = Image.merge("RGB", [RAMP, Image.radial_gradient("L"), RAMP.rotate(90)])
PHOTOS = [photo("red", 0), photo("blue", 0)]


def backbone_of(preset):
    return Backbone(preset.backbone, real_weights(preset), CPU)


def test_dinov2_in_timm_gives_the_features_of_its_publishers_code():
    backbone = backbone_of(PRESETS["small"])
    features = backbone.encode([GRADIENTS])[0]
    assert features.shape == backbone.shape == (17, 384)
    # From `transformers.Dinov2Model` 5.27: the class token, and the mean of the second region's patches.
    assert features[0, :4].tolist() == pytest.approx([0.7169, 1.2157, 0.5432, -2.2546], abs=0.01)
    assert features[2, :4].tolist() == pytest.approx([0.8433, -2.8292, -0.2824, -4.4733], abs=0.01)


def test_a_missing_weight_is_never_left_random(tmp_path):
    state = load_file(real_weights(QUICK))
    del state["conv1.weight"]
    save_file(state, tmp_path / "partial.safetensors")
    with pytest.raises(RuntimeError, match=r"conv1\.weight"):
        Backbone(QUICK.backbone, tmp_path / "partial.safetensors", CPU)


def test_a_photo_is_encoded_once_unless_its_file_is_damaged(tmp_path):
    backbone, calls = backbone_of(QUICK), []
    encode = backbone.encode
    backbone.encode = lambda photos: calls.append(len(photos)) or encode(photos)
    FeatureCache(tmp_path, backbone).add(PHOTOS * 2)
    cache, keys = FeatureCache(tmp_path, backbone), [photo_key(content) for content in PHOTOS]
    cache.add(PHOTOS)
    assert sum(calls) == 2
    sound = cache.load(keys)
    file = next(tmp_path.rglob("*.safetensors"))
    file.write_bytes(file.read_bytes()[:-1])
    cache.add(PHOTOS)
    assert sum(calls) == 3
    assert torch.equal(cache.load(keys), sound)


def test_another_backbone_has_its_own_features(tmp_path):
    for preset in (QUICK, PRESETS["tiny"]):
        cache = FeatureCache(tmp_path, backbone_of(preset))
        cache.add(PHOTOS[:1])
        assert cache.load([photo_key(PHOTOS[0])]).shape == (1, *cache.backbone.shape)
