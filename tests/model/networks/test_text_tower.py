"""A small text encoder in SigLIP 2's published layout. `benchmarks/photo_content.py` runs the real one."""

import pytest
import torch
from safetensors.torch import save_file
from tokenizers import Tokenizer, models, pre_tokenizers

from rezeptwerk.common.errors import InputError
from rezeptwerk.model.networks.text_tower import TextTower
from tests.model.support import CPU, QUICK, real_weights

WIDTH, LENGTH = 64, 6


@pytest.fixture
def tokenizer(tmp_path):
    words = Tokenizer(models.WordLevel({"<pad>": 0, "suppe": 1, "kuchen": 2}, unk_token="<pad>"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    words.save(str(tmp_path / "tokenizer.json"))
    return tmp_path / "tokenizer.json"


def test_it_computes_what_pytorchs_own_encoder_layer_does(tmp_path, tokenizer):
    torch.manual_seed(0)
    options = {"dropout": 0, "activation": torch.nn.GELU("tanh").forward, "layer_norm_eps": 1e-6}
    peer = torch.nn.TransformerEncoderLayer(WIDTH, 1, 4 * WIDTH, norm_first=True, batch_first=True, **options)
    norm, head = torch.nn.LayerNorm(WIDTH, eps=1e-6), torch.nn.Linear(WIDTH, WIDTH)
    tokens, places = torch.randn(3, WIDTH), torch.randn(LENGTH, WIDTH)
    state = {"embeddings.token_embedding.weight": tokens, "embeddings.position_embedding.weight": places}
    layer = {
        "layer_norm1": peer.norm1,
        "layer_norm2": peer.norm2,
        "mlp.fc1": peer.linear1,
        "mlp.fc2": peer.linear2,
    }
    modules = {f"encoder.layers.0.{name}": module for name, module in layer.items()}
    modules |= {
        "encoder.layers.0.self_attn.out_proj": peer.self_attn.out_proj,
        "final_layer_norm": norm,
        "head": head,
    }
    for part in ("weight", "bias"):
        state |= {f"{name}.{part}": getattr(module, part) for name, module in modules.items()}
        joined = getattr(peer.self_attn, f"in_proj_{part}").chunk(3)
        state |= {
            f"encoder.layers.0.self_attn.{x}_proj.{part}": v for x, v in zip("qkv", joined, strict=True)
        }
    save_file({f"text_model.{name}": value.detach().clone() for name, value in state.items()}, tmp_path / "w")

    expected = head(norm(peer((tokens[[2, 1, 0, 0, 0, 0]] + places)[None])[0, -1]))
    [vector] = TextTower(tmp_path / "w", tokenizer, CPU)(["Kuchen Suppe"])
    assert float(vector @ (expected / expected.norm()).detach()) == pytest.approx(1, abs=5e-3)


def test_a_file_without_one_is_refused(tokenizer):
    with pytest.raises(InputError, match="holds no text encoder"):
        TextTower(real_weights(QUICK), tokenizer, CPU)
