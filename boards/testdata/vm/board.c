// SPDX-License-Identifier: MIT OR GPL-2.0
/*
 * A Raspberry Pi's header for a virtual machine: a GPIO chip, an SPI bus with the
 * two ADS1299s of a PiEEG-16, and an I2C bus with an ADS1115. The converters have
 * the habits that were measured on real shields. The guest has one processor, so
 * turning interrupts off is all the locking there is.
 */
#include <linux/delay.h>
#include <linux/fixp-arith.h>
#include <linux/gpio/driver.h>
#include <linux/hrtimer.h>
#include <linux/i2c.h>
#include <linux/irq.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/spi/spi.h>
#include <asm/unaligned.h>

enum { LINES = 28, READY_2 = 13, SELECT_2 = 19, ALERT = 22, READY_1 = 26, BUTTON = 27 };
enum { CONFIG1 = 1, REGISTERS = 24 };

/* The test sets these, in /sys/module/board/parameters. */
static bool dead, second_chip;
static int alpha, drift_ppm;
module_param(dead, bool, 0644);
module_param(second_chip, bool, 0644);
module_param(alpha, int, 0644);
module_param(drift_ppm, int, 0644);

/* It reads these, and may clear them. An output keeps its level when it is released. */
static ulong levels = BIT(BUTTON), reads, missed, rereads, swallowed, clashes, slowest_us;
module_param(levels, ulong, 0444);
module_param(reads, ulong, 0644);
module_param(missed, ulong, 0644);
module_param(rereads, ulong, 0644);
module_param(swallowed, ulong, 0644);
module_param(clashes, ulong, 0644);
module_param(slowest_us, ulong, 0644);

static struct gpio_chip header;
static unsigned long unmasked;
static bool bus_busy;

static void fall(int line)
{
	if (test_bit(line, &unmasked))
		generic_handle_domain_irq(header.irq.domain, line);
}

static int set_button(const char *text, const struct kernel_param *param)
{
	bool pressed = text[0] == '1';

	local_irq_disable();
	__assign_bit(BUTTON, &levels, !pressed);
	if (pressed)
		fall(BUTTON);
	local_irq_enable();
	return 0;
}
module_param_call(button, set_button, NULL, NULL, 0200);

static int line_get(struct gpio_chip *chip, unsigned int line) { return test_bit(line, &levels); }
static void line_set(struct gpio_chip *chip, unsigned int line, int level) { assign_bit(line, &levels, level); }
static int line_input(struct gpio_chip *chip, unsigned int line) { return 0; }
static int line_output(struct gpio_chip *chip, unsigned int line, int level) { line_set(chip, line, level); return 0; }
static void line_mask(struct irq_data *irq) { clear_bit(irq->hwirq, &unmasked); }
static void line_unmask(struct irq_data *irq) { set_bit(irq->hwirq, &unmasked); }
static int line_set_type(struct irq_data *irq, unsigned int type) { return type == IRQ_TYPE_EDGE_FALLING ? 0 : -EINVAL; }

static const struct irq_chip interrupts = {
	.name = "header", .flags = IRQCHIP_IMMUTABLE,
	.irq_mask = line_mask, .irq_unmask = line_unmask, .irq_set_type = line_set_type,
};

static struct converter {
	struct hrtimer timer;
	int line;
	u64 period, count, last_read;
	u8 registers[REGISTERS];
	bool continuous;
	ktime_t identity_at;
} chips[] = { { .line = READY_1 }, { .line = READY_2 }, { .line = ALERT } };

static void reset(struct converter *c)
{
	hrtimer_try_to_cancel(&c->timer);
	memset(c->registers, 0, REGISTERS);
	memcpy(c->registers, "\x3E\x96\xC0\x60", 4);
	c->continuous = true;
	c->identity_at = ktime_add_ms(ktime_get(), 20);
}

static enum hrtimer_restart convert(struct hrtimer *timer)
{
	struct converter *c = container_of(timer, struct converter, timer);

	if (dead) {
		reset(c);
		return HRTIMER_NORESTART;
	}
	c->count += hrtimer_forward_now(timer, c->period);
	/* SCLK hides an edge during a transfer, and 1 in 200 of the second chip's besides. */
	if (bus_busy || (c->line == READY_2 && c->count % 200 == 0))
		swallowed++;
	else
		fall(c->line);
	return HRTIMER_RESTART;
}

static void start(struct converter *c, u64 period)
{
	c->period = period;
	c->count = c->last_read = 0;
	hrtimer_start(&c->timer, 4 * period, HRTIMER_MODE_REL_HARD);
}

/* Counts a read, and says whether it is the first of its conversion. */
static bool take(struct converter *c)
{
	if (c->last_read == c->count) {
		rereads++;
		return false;
	}
	if (c->last_read)
		missed += c->count - c->last_read - 1;
	c->last_read = c->count;
	reads++;
	slowest_us = max_t(ulong, slowest_us, (c->period - hrtimer_expires_remaining(&c->timer)) / NSEC_PER_USEC);
	return true;
}

/* In counts at gain 1: noise, and a wave of 10 Hz whose height is alpha. */
static s32 electrode(struct converter *c, int input)
{
	static u32 noise;
	int degrees = c->count * c->period / 1000 * 3600 / USEC_PER_SEC % 360;

	noise = noise * 1664525 + 1013904223;
	return 1000 * input + (s32)(noise >> 27) + (alpha * (8 + input) * fixp_sin16(degrees) >> 18);
}

static void command(struct converter *c, const u8 *out, u8 *in, int length, u32 hz)
{
	int i, first = out[0] & 0x1F, count = length > 2 ? min3(out[1] + 1, length - 2, REGISTERS - first) : 0;
	/* Registers are unreliable at 2 MHz. */
	bool registers_work = !c->continuous && hz < 2000000;
	u64 period = 62500 << (c->registers[CONFIG1] & 7);

	switch (out[0]) {
	case 0x06: /* RESET */
		reset(c);
		break;
	case 0x08: /* START */
		start(c, c->line == READY_2 ? period * (1000000 - drift_ppm) / 1000000 : period);
		break;
	case 0x11: /* SDATAC */
		c->continuous = false;
		break;
	case 0x12: /* RDATA */
		if (length != 28 || c->continuous || !take(c))
			break;
		in[1] = 0xC0;
		for (i = 0; i < 8; i++)
			put_unaligned_be24(electrode(c, i), in + 4 + 3 * i);
		break;
	case 0x20 ... 0x37: /* RREG */
		if (registers_work && ktime_after(ktime_get(), c->identity_at))
			memcpy(in + 2, c->registers + first, count);
		break;
	case 0x41 ... 0x57: /* WREG */
		if (registers_work)
			memcpy(c->registers + first, out + 2, count);
	}
}

static int spi_exchange(struct spi_controller *bus, struct spi_device *device, struct spi_transfer *t)
{
	bool first = device->chip_select == 0, second = second_chip && !test_bit(SELECT_2, &levels);
	unsigned long microseconds = 8ULL * t->len * USEC_PER_SEC / t->speed_hz;

	if (!t->tx_buf || !t->rx_buf || (device->mode & SPI_MODE_3) != SPI_MODE_1)
		return -EINVAL;
	memset(t->rx_buf, 0, t->len);
	local_irq_disable();
	if (first && second)
		clashes++;
	else if (!dead && (first || second))
		command(&chips[second], t->tx_buf, t->rx_buf, t->len, t->speed_hz);
	bus_busy = true;
	local_irq_enable();
	/* A Pi's controller sleeps through all but the shortest transfers too. */
	usleep_range(microseconds, microseconds);
	bus_busy = false;
	return 0;
}

static int i2c_exchange(struct i2c_adapter *bus, struct i2c_msg *messages, int count)
{
	static const int rates[] = { 8, 16, 32, 64, 128, 250, 475, 860 };
	static u16 registers[4];
	static u8 pointer;
	struct converter *c = &chips[2];
	struct i2c_msg *m;

	for (m = messages; m < messages + count; m++) {
		if (dead || m->addr != 0x48)
			return -EREMOTEIO;
		local_irq_disable();
		if (m->flags & I2C_M_RD) {
			if (pointer == 0)
				take(c);
			put_unaligned_be16(pointer ? registers[pointer] : electrode(c, 0), m->buf);
		} else if (pointer = m->buf[0] & 3, m->len == 3) {
			registers[pointer] = get_unaligned_be16(m->buf + 1);
			hrtimer_try_to_cancel(&c->timer);
			/* Its oscillator is 4 % slow. */
			if (pointer == 1 && !(registers[1] & 0x100))
				start(c, 1040000000 / rates[registers[1] >> 5 & 7]);
		}
		local_irq_enable();
		usleep_range(90 * (1 + m->len), 90 * (1 + m->len));
	}
	return count;
}

static u32 i2c_abilities(struct i2c_adapter *bus) { return I2C_FUNC_I2C; }
static const struct i2c_algorithm i2c_algorithm = { .master_xfer = i2c_exchange, .functionality = i2c_abilities };
static struct i2c_adapter i2c = { .name = "header", .nr = 1, .algo = &i2c_algorithm };

/* It cannot be unloaded, and a failure ends the test, so nothing is ever freed. */
static int __init board_init(void)
{
	static const char *names[LINES];
	struct device *parent = &platform_device_register_simple("board", 0, NULL, 0)->dev;
	struct spi_controller *spi = spi_alloc_master(parent, 0);
	int i, err;

	for (i = 0; i < LINES; i++)
		names[i] = kasprintf(GFP_KERNEL, "GPIO%d", i);
	for (i = 0; i < ARRAY_SIZE(chips); i++) {
		hrtimer_init(&chips[i].timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_HARD);
		chips[i].timer.function = convert;
		reset(&chips[i]);
	}
	header = (struct gpio_chip){
		.label = "pinctrl-rp1", .parent = parent, .base = -1, .ngpio = LINES, .names = names,
		.get = line_get, .set = line_set, .direction_input = line_input, .direction_output = line_output,
		.irq.handler = handle_simple_irq,
	};
	gpio_irq_chip_set_chip(&header.irq, &interrupts);
	spi->bus_num = 0;
	spi->num_chipselect = 2;
	spi->mode_bits = SPI_CPHA | SPI_CPOL;
	spi->transfer_one = spi_exchange;
	err = gpiochip_add_data(&header, NULL) ?: spi_register_controller(spi) ?: i2c_add_numbered_adapter(&i2c);
	for (i = 0; i < 2 && !err; i++) {
		/* spidev binds only to the chips on its list, such as this one. */
		struct spi_board_info device = { .modalias = "dh2228fv", .max_speed_hz = 125000000, .chip_select = i };

		err = spi_new_device(spi, &device) ? 0 : -ENODEV;
	}
	return err;
}
module_init(board_init);
MODULE_LICENSE("Dual MIT/GPL");
