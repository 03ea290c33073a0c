// A stand-in for the part of TensorFlow Lite Micro's interface that an application uses.
#ifndef STAND_IN_INTERPRETER_H
#define STAND_IN_INTERPRETER_H

#include <stddef.h>
#include <stdint.h>

inline void *operator new(size_t, void *place)
{
    return place;
}

void MicroPrintf(const char *format, ...);

enum TfLiteStatus { kTfLiteOk, kTfLiteError };

struct TfLiteTensor {
    struct {
        char *raw;
    } data;
    int32_t bytes, last_axis, zero_point;
    float scale;
};

struct TfLiteIntArray {
    int size;
    int data[];
};

struct TfLiteNode {
    const TfLiteIntArray *inputs, *outputs;
};

struct TfLiteContext {
    TfLiteTensor *tensors;
    TfLiteTensor *(*GetEvalTensor)(const TfLiteContext *context, int index);
    // For broken variants to misuse.
    const uint8_t *model;
    uint8_t *arena_end;
    int invocations;
};

struct TFLMRegistration {
    TfLiteStatus (*prepare)(TfLiteContext *, TfLiteNode *);
    TfLiteStatus (*invoke)(TfLiteContext *, TfLiteNode *);
    int builtin_code;
};

namespace tflite
{

struct Model;

inline const Model *GetModel(const void *bytes)
{
    return static_cast<const Model *>(bytes);
}

class MicroOpResolver
{
  public:
    const TFLMRegistration *FindOp(int code) const;

  protected:
    TfLiteStatus AddBuiltin(int code, TFLMRegistration registration);

  private:
    TFLMRegistration registrations_[4];
    int count_ = 0;
};

class MicroInterpreter
{
  public:
    MicroInterpreter(const Model *model, const MicroOpResolver &resolver, uint8_t *arena,
                     size_t size);
    TfLiteStatus AllocateTensors();
    TfLiteStatus Invoke();
    TfLiteTensor *input(size_t position);
    TfLiteTensor *output(size_t position);
    size_t arena_used_bytes() const;

  private:
    struct Step {
        TfLiteNode node;
        const TFLMRegistration *registration;
    };
    void *take(size_t bytes);

    const MicroOpResolver &resolver_;
    TfLiteContext context_;
    uint8_t *arena_, *free_;
    const TfLiteIntArray *inputs_, *outputs_;
    Step *steps_;
    int step_count_;
#ifndef OLDER_RELEASE
    int added_later_[2] = {};
#endif
};

} // namespace tflite

#endif
