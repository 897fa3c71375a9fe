/* Classifies flowers, teaches the core, classifies them again, and then puts back what it first knew. */
#include "csr.h"
#include "iris.h"
#include "mem.h"
#include "samples.h"

#define CSR(name) (*(volatile uint32_t *)CSR_##name##_ADDR)
#define COUNT(array) (sizeof array / sizeof *array)
#define ROUNDS 5

typedef struct {
  iris_word_t sample[IRIS_INPUTS];
  int label;
} flower_t;

static const iris_t core = (iris_t)IRIS_BASE;
static const flower_t lessons[] = LESSONS, tests[] = TESTS;
static uint32_t first_state[IRIS_STATE_WORDS];

__asm__(".section .text.start\n.global start\nstart: la sp, stack_top\nj main\n.text");

static void put(char letter) {
  while (CSR(UART_TXFULL)) {}
  CSR(UART_RXTX) = letter;
}

static void print(const char *text) {
  while (*text) put(*text++);
}

/* Print each test flower's answer: its class if that is right, X if it is wrong, and ? for "I don't know". */
static void test(const char *title) {
  print(title);
  for (unsigned flower = 0; flower < COUNT(tests); flower++) {
    int choice = iris_classify(core, tests[flower].sample, 0);
    put(choice == IRIS_UNKNOWN ? '?' : choice == tests[flower].label ? '0' + choice : 'X');
  }
  put('\n');
}

int main(void) {
  iris_save(core, first_state);
  test("at power-up: ");
  for (int round = 0; round < ROUNDS; round++)
    for (unsigned flower = 0; flower < COUNT(lessons); flower++)
      iris_teach(core, lessons[flower].sample, &lessons[flower].label, 0);
  test("taught:      ");
  iris_load(core, first_state);
  test("restored:    ");

  while (!CSR(UART_TXEMPTY)) {}
  for (;;) CSR(SIMULATION_FINISH) = 1;
}
