// SPDX-License-Identifier: LGPL-2.1-or-later
// Regions that end with their block, by return or by exception.
// Run it as: kpcm stat --regions -- ./scope
#include <kpcm.h>

#include <algorithm>
#include <iostream>
#include <random>
#include <stdexcept>
#include <vector>

static unsigned int median(std::vector<unsigned int> numbers)
{
	KPCM_REGION("median");

	if (numbers.empty())
		throw std::invalid_argument("no numbers");
	std::sort(numbers.begin(), numbers.end());
	return numbers[numbers.size() / 2];
}

int main()
{
	std::vector<unsigned int> numbers(10000);

	{
		KPCM_REGION("fill");

		std::generate(numbers.begin(), numbers.end(), std::mt19937());
	}
	try {
		std::cout << median(numbers) << '\n';
		std::cout << median({}) << '\n';
	} catch (const std::invalid_argument &error) {
		std::cout << error.what() << '\n';
	}
}
