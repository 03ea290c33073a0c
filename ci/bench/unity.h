/* As much of Unity as Arm's unit tests use. A failed assertion ends its test. */
#ifndef UNITY_H
#define UNITY_H

void unity_fail(void) __attribute__((noreturn));
void unity_run(void (*test)(void));

#define TEST_ASSERT_TRUE(condition) ((condition) ? (void)0 : unity_fail())
#define TEST_ASSERT_EQUAL(expected, actual) TEST_ASSERT_TRUE((expected) == (actual))

#endif
