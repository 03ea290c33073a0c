#include "tensorflow/lite/micro/micro_interpreter.h"

#include <stdarg.h>
#include <string.h>

extern "C" void DebugLog(const char *format, va_list arguments);

void MicroPrintf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    DebugLog(format, arguments);
    va_end(arguments);
}

#ifndef TF_LITE_STATIC_MEMORY
extern "C" void TfLiteIntArrayCreate()
{
}
#endif

namespace tflite
{
namespace
{

// It is needed while the model is loaded, and arena_used_bytes does not count it.
constexpr size_t kPlanningBytes = 1000;

// A table or a vector of a flatbuffer. Fields go by their numbers in the schema.
struct Flat {
    const uint8_t *at;

    template <typename T> T read(int offset = 0) const
    {
        T value;
        memcpy(&value, at + offset, sizeof value);
        return value;
    }
    Flat followed(int offset) const
    {
        return {at + offset + read<int32_t>(offset)};
    }
    int offset_of(int field) const
    {
        const Flat fields{at - read<int32_t>()};
        return 4 + 2 * field < fields.read<uint16_t>() ? fields.read<uint16_t>(4 + 2 * field) : 0;
    }
    template <typename T> T number(int field) const
    {
        return offset_of(field) ? read<T>(offset_of(field)) : 0;
    }
    Flat child(int field) const
    {
        return offset_of(field) ? followed(offset_of(field)) : Flat{nullptr};
    }
    int size() const
    {
        return at ? read<int32_t>() : 0;
    }
    Flat operator[](int index) const
    {
        return followed(4 + 4 * index);
    }
    const TfLiteIntArray *integers() const
    {
        return reinterpret_cast<const TfLiteIntArray *>(at);
    }
};

TfLiteTensor described(Flat tensor, Flat buffers)
{
    const bool is_int8 = tensor.number<int8_t>(1) == 9;
    TfLiteTensor result = {{nullptr}, is_int8 ? 1 : 4, 1, 0, 0};
    const Flat shape = tensor.child(0), quantisation = tensor.child(4);
    for (int axis = 0; axis < shape.size(); axis++) {
        result.bytes *= result.last_axis = shape.integers()->data[axis];
    }
    if (quantisation.at) {
        result.scale = quantisation.child(2).read<float>(4);
        result.zero_point = quantisation.child(3).read<int32_t>(4);
    }
    if (const Flat data = buffers[tensor.number<int32_t>(2)].child(0); data.size()) {
        result.data.raw = (char *)data.at + 4;
    }
    return result;
}

} // namespace

const TFLMRegistration *MicroOpResolver::FindOp(int code) const
{
    for (int i = 0; i < count_; i++) {
        if (registrations_[i].builtin_code == code) {
            return &registrations_[i];
        }
    }
    return nullptr;
}

TfLiteStatus MicroOpResolver::AddBuiltin(int code, TFLMRegistration registration)
{
    registration.builtin_code = code;
    registrations_[count_++] = registration;
    return kTfLiteOk;
}

MicroInterpreter::MicroInterpreter(const Model *model, const MicroOpResolver &resolver,
                                   uint8_t *arena, size_t size)
    : resolver_(resolver), arena_(arena), free_(arena)
{
    const auto tensor = [](const TfLiteContext *context, int at) { return &context->tensors[at]; };
    context_ = {nullptr, tensor, reinterpret_cast<const uint8_t *>(model), arena + size, 0};
}

void *MicroInterpreter::take(size_t bytes)
{
    uint8_t *start = free_;
    free_ += (bytes + 15) / 16 * 16;
    if (free_ + kPlanningBytes > context_.arena_end) {
        MicroPrintf("Failed to allocate %u bytes", bytes);
        return nullptr;
    }
    return start;
}

TfLiteStatus MicroInterpreter::AllocateTensors()
{
    const Flat model = Flat{context_.model}.followed(0), graph = model.child(2)[0];
    const Flat tensors = graph.child(0), operators = graph.child(3);
    inputs_ = graph.child(1).integers();
    outputs_ = graph.child(2).integers();
    step_count_ = operators.size();
    context_.tensors = static_cast<TfLiteTensor *>(take(tensors.size() * sizeof(TfLiteTensor)));
    if (!(steps_ = static_cast<Step *>(take(step_count_ * sizeof(Step))))) {
        return kTfLiteError;
    }
    for (int i = 0; i < tensors.size(); i++) {
        TfLiteTensor &tensor = context_.tensors[i] = described(tensors[i], model.child(4));
        if (!tensor.data.raw && !(tensor.data.raw = static_cast<char *>(take(tensor.bytes)))) {
            return kTfLiteError;
        }
    }
    for (int i = 0; i < step_count_; i++) {
        const int code = model.child(1)[operators[i].number<int32_t>(0)].number<int32_t>(3);
        const TfLiteNode node = {operators[i].child(1).integers(),
                                 operators[i].child(2).integers()};
        steps_[i] = {node, resolver_.FindOp(code)};
        if (!steps_[i].registration) {
            MicroPrintf("%s %d is unknown", "Operator", code);
            return kTfLiteError;
        }
    }
    for (Step *step = steps_; step != steps_ + step_count_; step++) {
        const auto prepare = step->registration->prepare;
        if (prepare && prepare(&context_, &step->node) != kTfLiteOk) {
            return kTfLiteError;
        }
    }
    return kTfLiteOk;
}

TfLiteStatus MicroInterpreter::Invoke()
{
    for (Step *step = steps_; step != steps_ + step_count_; step++) {
        if (step->registration->invoke(&context_, &step->node) != kTfLiteOk) {
            return kTfLiteError;
        }
    }
    context_.invocations++;
    return kTfLiteOk;
}

TfLiteTensor *MicroInterpreter::input(size_t position)
{
    return &context_.tensors[inputs_->data[position]];
}

TfLiteTensor *MicroInterpreter::output(size_t position)
{
    return &context_.tensors[outputs_->data[position]];
}

size_t MicroInterpreter::arena_used_bytes() const
{
    return free_ - arena_;
}

} // namespace tflite
