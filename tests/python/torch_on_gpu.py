"""A plugin for pytest, with which tests that name no device make their tensors on the GPU."""

import torch

torch.set_default_device("cuda")
