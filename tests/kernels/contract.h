/* Each returns 0, or the line of the first expectation that fails. */
int check_refusals(void);
int check_halves(void);
