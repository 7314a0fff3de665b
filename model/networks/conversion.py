"""Renames weights that are published for `transformers` to the names that timm uses."""

from collections.abc import Mapping

import torch
from timm.layers.pos_embed import resample_abs_pos_embed
from torch import Tensor

State = dict[str, Tensor]

DINOV2_NAMES = {
    "embeddings.cls_token": "cls_token",
    "embeddings.position_embeddings": "pos_embed",
    "embeddings.patch_embeddings.projection": "patch_embed.proj",
    "encoder.layer": "blocks",
    "attention.output.dense": "attn.proj",
    "attention.attention": "attn",
    "layer_scale1.lambda1": "ls1.gamma",
    "layer_scale2.lambda1": "ls2.gamma",
    "layernorm": "norm",
}
SIGLIP_BLOCK_NAMES = {
    "encoder.layers": "blocks",
    "self_attn.q_proj": "attn.query",
    "self_attn.k_proj": "attn.key",
    "self_attn.v_proj": "attn.value",
    "self_attn.out_proj": "attn.proj",
    "layer_norm": "norm",
}
SIGLIP_IMAGE_NAMES = {
    "embeddings.patch_embedding": "patch_embed.proj",
    "embeddings.position_embedding.weight": "pos_embed",
    "post_layernorm": "norm",
    "head.probe": "attn_pool.latent",
    "head.attention.out_proj": "attn_pool.proj",
    "head.layernorm": "attn_pool.norm",
    "head.mlp": "attn_pool.mlp",
}


def image_tower(published: State, patches: tuple[int, int]) -> State:
    """Rename the image encoder's weights. A file in timm's own layout comes back as it is."""
    if "embeddings.cls_token" in published:
        state = _renamed(published, "", DINOV2_NAMES)
        state["pos_embed"] = resample_abs_pos_embed(state["pos_embed"], list(patches), antialias=False)
        return state
    if "vision_model.head.probe" in published:
        state = _renamed(published, "vision_model.", SIGLIP_BLOCK_NAMES | SIGLIP_IMAGE_NAMES)
        state["pos_embed"] = state["pos_embed"][None]
        for part in ("weight", "bias"):
            query, *key_value = state.pop(f"head.attention.in_proj_{part}").chunk(3)
            state |= {f"attn_pool.q.{part}": query.clone(), f"attn_pool.kv.{part}": torch.cat(key_value)}
        return state
    return published


def text_tower(published: State) -> State:
    return _renamed(published, "text_model.", SIGLIP_BLOCK_NAMES)


def _renamed(published: State, prefix: str, names: Mapping[str, str]) -> State:
    state = {}
    for name, value in published.items():
        if name.startswith(prefix):
            for theirs, ours in names.items():
                name = name.replace(theirs, ours)
            state[name.removeprefix(prefix)] = value
    for name in [name for name in state if ".query." in name]:
        parts = [state.pop(name.replace("query", part)) for part in ("query", "key", "value")]
        state[name.replace("query", "qkv")] = torch.cat(parts)
    return state
