/** @jest-environment jsdom */
require('./node.jest.cjs')
