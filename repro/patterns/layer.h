// The device arrays that Linear and conv2d both have.
#pragma once

#include "repro/reference/layers.h"
#include "repro/support/arrays.h"

namespace repro {

struct Layer {
  // `grad_input_size` is 0 where the input needs no gradient. An empty bias means none.
  Layer(Trial& trial, const reference::LayerData& values, size_t output_size, size_t grad_input_size)
      : data(values),
        weight(upload(trial, data.weight)),
        bias(data.bias.size == 0 ? nullptr : upload(trial, data.bias)),
        output(device_array(trial, output_size)),
        grad_input(grad_input_size == 0 ? nullptr : device_array(trial, grad_input_size)),
        grad_weight(device_array(trial, data.weight.size)),
        grad_bias(bias == nullptr ? nullptr : device_array(trial, data.bias.size)) {}

  void check_gradients(Trial& trial, const std::string& name, const reference::Gradients& expected) const {
    check(trial, (name + ".grad_weight").c_str(), grad_weight, expected.weight);
    if (grad_bias != nullptr) check(trial, (name + ".grad_bias").c_str(), grad_bias, expected.bias);
    if (grad_input != nullptr) check(trial, (name + ".grad_input").c_str(), grad_input, expected.input);
  }

  reference::LayerData data;
  float *weight, *bias, *output, *grad_input, *grad_weight, *grad_bias;
};

}  // namespace repro
