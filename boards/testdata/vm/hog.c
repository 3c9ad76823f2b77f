/* Takes all the processor that it can get. An emulator counts these instructions
 * as time, but skips the work, so a busy minute in the guest is short outside. */
void _start(void)
{
	for (;;)
		__asm__ volatile(".rept 500\nnop\n.endr");
}
