"""PYTORCH_NVCC=cukiln-nvcc python run.py"""

from pathlib import Path

import torch
from torch.utils.cpp_extension import load

load("scale", [str(Path(__file__).with_name("scale.cu"))], is_python_module=False)
print(torch.ops.scale.twice(torch.tensor([21.0], device="cuda")).item())
