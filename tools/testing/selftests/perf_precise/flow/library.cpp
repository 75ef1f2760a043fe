// SPDX-License-Identifier: GPL-2.0
/* Runs the C++ library's regular expressions, maps, streams and exceptions in three threads. */
#include <future>
#include <iostream>
#include <map>
#include <regex>
#include <sstream>

static size_t count_words(int seed)
{
	std::map<std::string, int> counts;
	std::ostringstream text;
	const std::regex word("[a-f]+[0-9]*");

	for (int i = 0; i < 60; i++)
		text << std::hex << i * seed * 2654435761U << ' ';

	const std::string all = text.str();

	for (std::sregex_iterator at(all.begin(), all.end(), word), end; at != end; ++at) {
		try {
			counts[at->str()] += at->length() > 4 ? std::stoi(at->str()) : 1;
		} catch (const std::invalid_argument &) {
			counts["long"]++;
		}
	}
	return counts.size();
}

int main()
{
	std::future<size_t> results[3];

	for (int i = 0; i < 3; i++)
		results[i] = std::async(std::launch::async, count_words, i + 1);
	for (std::future<size_t> &result : results)
		std::cout << result.get() << '\n';
	return 0;
}
