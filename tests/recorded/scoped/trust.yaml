# A Selvage trust file. Exchange it out of band, and compare the hash that
# `selvage trust show` prints.
version: 1
channel: mychannel
genesis: "b8dfcf4d92672325a60c6da9079c110e556ef8d110ac83b7d02ab539724930ec"
registry: selvage-registry
rollup_deadline_blocks: 10000

# What must be sealed. A rule may also have to_block, msp_ids, algorithms and exempt.
rules:
  - chaincode: asset
    from_block: 5

# Whose keys count. To replace a root, give it a to_block and add the new one.
roots:
  - msp_id: Org1MSP
    from_block: 0
    public_key: |
      -----BEGIN PUBLIC KEY-----
      MIIHsjALBglghkgBZQMEAxIDggehAJWyMYReJow/MxQtWOosWl81rHsQE9vu4qWC
      V04iN0Z3RKl2yCFMc6mTYbdIBWAOQog0hEDP/E2IMs2NJRqWPVj8gV+ezQG0M1SY
      na2Dhyeq0YcE+fgC4MBH9Mz+/5b6FzYk/OBER5ws8GjLUtb0QgNmoc3FEpKacIbv
      oqfx2MApYg0VinbWEbzegIKDC2PV+COrcTj68K0Ao1qyI4xzuRgpO/zLDKZ9Y8C2
      VKvmYoSSHL4DS66gj9K2LcRhkVT/uqnVUzXoySFPoknlFSRNJx5/wn2GZSDQveFC
      k0kgnK3NVEmvrooS5yJqDxFbnCEyc/jITLyujawD3fPP7GH0Oj0KjeKgkd9wlKGi
      +SPDQKb4+QV6KcAeX/gyRcI3QEwoVohJLY4sMsTxrBn8wmmR7prAjrOTNnjAClFI
      ov08jDqPCOd17hKRbAw3Qxt/SfcVfLzjsx3cqOLL6L3GOxujcv6DL/5QM4r8RwaJ
      y1JJ2xfnNXfgWAM11d4he5gaxuWSDsY+Cdd+ERiWVbSnffdd1UOm/Pg+KQziICpg
      8zHLd8bB9OzL6WPgVNGLuC3URSHFY/pigj7eeUYrGr51bl1Mcp2ex6/uW1BWxWYa
      6D0YdK4/JIe24/mC5cd9IdnOspzKYVkb/y0dYfcqULxwwG2x701dWHL90HLsVlre
      FaH5bYYzDWbCi3yG7jryHod+LiyMzMkeYtmGiU0QUX7tG0O1N/G9QL2SlvP3q2Cc
      2ggSUPSAimOoZ2IGo2Pi5WTZsfI/8RVbhWUUd/L3pakxxDEXqkPQQeFVc7HPL1GG
      GIXHhqzu7wVvCiqNjJ5LIGF69D85lmSfOSdvgvJG6wg9pKhUdJ7bO328BkxbMFXD
      WpjJzZJjEqLKhcjq/vsPp4fxsXCL2XieA6NKRLbltyppalx2r4wA9lE5IRmj55p8
      D3BWqB09mmU3M8tvwbHT8Ga6nEbkImapgZGe/h1zOA4g0ryp/mu0evLdtkpBe75E
      KUNtVsftLgpzOIWrxJhwu2bAb3CCJ0rMuPVoP+QIR9O1RWKEG0a8dvsF+L0r37kP
      3SHDW+k65+/W0mfIrX7t3ZO2xeI1EsYzLMjMtD6jstgr++Y1EpfpCwQEyGjbYsiq
      VlTEDeVXV5EjSTE5Forne7cGaaU1rCzCDZVgl96CLd0waHSq8WphPjkOp6TuLoe9
      OddECNkVSsdCtGhyEZCo4fwj/9QOjRBSaaOBoww8YAoRQ1Mes1p+P2E4SzOSTUUG
      LoNOAT2JPcfNDDejgu059yQGimxiWog1vvog7GNuYd1uHXdAvC/yDAEpp7UVKfXC
      Kdur6rvbUhAV2/GPNgVVgDpGlapFTpwm986GRLHORdvzg0gRyYzuC5ImaRf1voFd
      YMam4kHlvqfrdQAdj6nXiDUgFDILZ9kJXmc7X1OWPaa+/vrOQ2jgenaHd0GhC5yv
      59ToSu+oF7yLFfvbLU/0fng7sZivprTM1x6sOumDnN1yb6HtaCjRJT6idIMZ0Iqc
      7Afyf92kJvlvyWImqjp0HKN7+yCaLVFceLANDs2CHg+9Y4M88zM7ECVzPpqedlgs
      r67za/c0T7LUAfmMcjuQjChpOGmrlSfBBjARHwwnciTMJ1wCJNRbw/B1mgDzNXrW
      wp5RxuNkTT/GLN3YaQ5IzIRX6c4ZsrjGTdIRbLU7puMl69qGqM3RlCDrjvbzPd+C
      ITe1cWdPc6VR9rSAatk1hA9gFbxqq25lWvcMZ/zKyZBttyY+2qFSJ8M+NFMIvaxE
      n5DQXai7JRssQsbsaXcIqFSW0gtibA4aj0eWLH02WQ80fGFKVW1Wxc8bDQ9TEl+4
      rxqC4KKjUMGJ/wgYI9HVNzgCO3p8VlOJ8Oa8DGbWVbrvqz6IFJviRQUnhrI33bNw
      rnxPvUMt687Vybxu+yNDvtEexd/VzIqf4VaSvBSqiy+0Hy7t1RpHU9qYVsRBJnou
      vBfOjg45KZda7BUTrEq892O2n5Ht0cHJgsM+OsElbv0y/MZdqPDVl3IlDoBsymws
      2+SoVTZa1SAAxsNVtleRRb6zlmurw0fVp0HgvTjZenHyeTbfWBt14prfjpZ8LIRF
      VOVEEqZvA11J0wNfIqAlSTz/cbg8TpOSEG2MfLjSNWHS5j5WoYfFzvP+kuGfmgBI
      1S1LASkkSTVardUgcRi2tieVtfRL7u+yYlWzwMy9SlXRc5146PCdwM3msGfHu/Sw
      8kpBs3R1jWKI8fW97ElKjV/ZUa+utvWuYUnzsyhlDL+ozcrzQP+FOHUqxnLC5wbp
      kDrB3NayTwPeVis1L0/DzhcvgmtbzMf3qdlpCgUDMNvVXkoyEkGKKk7f/S5wgLb3
      DSuceMik0Wf3KE+YMqes8twk6PAA8fL7Dffw0OzXSjHhPbefefg2OT4IiOASeFQl
      nwR1CAR0CIH76bPHXcQOCJngcYuhoLFAITjYx0N46pym/4qhRe8sFgdbb21uRlnu
      x7Naavs+e7AVekaH6koIGNew5EcTA946wad98lyCaJ+6CDEeWZBDejgs6mBrmzbC
      b7j4ePkxK00gOvxcP13FBPf5xYOHUd+EA9/Qhexi/X0wFdNR1y1BDWvI8e7QFIGn
      Kx0UQnNb
      -----END PUBLIC KEY-----
  - msp_id: Org2MSP
    from_block: 0
    public_key: |
      -----BEGIN PUBLIC KEY-----
      MIIHsjALBglghkgBZQMEAxIDggehAHf6n+Us595nOlImVbI8qiMm95SdT0V/0RaA
      dVqZZAoBsRmrfRNsA0zn21tSoeZz0rL7gjw+tSmOhYrGzMjIRsO6GdkyXYC0PfTO
      YJvAhxG+Qo99zSXTsaiqp9OFzGtmbKnbGPJl6DcYQXd8MMdkxJa01FwQq1T5msP8
      +Z0pjB9Y4jUxmHJ76sBDQiBgsHngxWJm5jIxc5Z8xYzUe7aWnnDSHb0fBecvZGiu
      BRx1Hzyi8v3ey1vsi5Z6zRsLp20fFwBtSbPyW+hDCyVd0BGWrccZ4kvLNdYUiKCO
      UYkv67zyDdospSZD0nsZi/CAhFHvpPYKL7WBtxzgs9DXT3Ra35fT8SbDNltHz4Cf
      cddBq5AYH8QgYEjLHE4Jxw43L4KlBKSsIBZ+btE4dhdhEvW46l4dyCkLkDthzuPB
      6ECcqlo/gtdjYl2qrfNYlwd72LDlrrYDq3s4tN/0bgN/DP4NoJy9qwsFIvR6t+4y
      I+CLjfLPgdP3wiFmkQCYgYurdtCOahoeRv+Ir/FG4EmWIr0tp7mTjLUxzt4vVwFR
      8nVuaJc3a9dEiGS94GI0olDd2qbq3//xeWgzbABm45XzLCir64U3JPYhrL57OOvO
      b+HUsFcj1dYi9+1ppowXxfpgCGERm9oUaRrLj37NtJKR8Li/4UxRE4P7Gy9EnwFk
      KA5uD3Bcxo9htyv2kMgjvW+veuNpGqGSEfhuit2zns7irK5rX8Gz1ari3GA93201
      HvLzDU7vRVlvQMGfbPSi7phHMWzRL5BQ9Zwi0k+TEtvcW3LvpUP7zoVSmEFIsdVP
      I2cVHujoQBbOqUdYXfYKh8rjqt3eELhS8PSqXgjGksNCsalXqk0d3WkUmuaClzXH
      F/3c+fIeaKXNoGrFgygz6YFo/g/csOnVI95nPJXop28McDQWlPRe8sQXR8enCyzu
      +UWk00kOFGh0YV0zNdfwvLjDCp1C9K0ORT+OZdC5DUhAYkVdgJXaCgMJOQZi7eSe
      iiqBcgxz5r0uv+tGuS4tUf9s8ylF3kZAhkkVnFW4Fu6AnheGLnNpuoeGKAKY2Ta1
      m/8nsbkhW+fAE2BWG/wLxclYm6oLevrZtgH3ukk4U/r4OeN0ORMEI1LVfF7ummJP
      veDjZgNWoFiWcX4p6JgUTfHu5vj0sMajzgdCK7BbSjB7mELQU3p3OKv9M4Odl2nt
      VZgcWcuG/9FkoJGZ3jLOhJgNqr7qp02F062sKEfo+brQPILIbVq0bHAhqV+zYVIG
      dfQ3e4Y5Eqyd1/VOTnwAL+s+dg51cUOX3TqWiQbEpw5s85J0iGTCYqOBnDy76TrZ
      ilwrG+lwLgSV67+kcjb1jhM8zy6k4zYhyQdKLNVS/VsSkqmaWVBR8numgmV1NAv3
      E0ubcuCiP+/hYCKJ0OC6ep55HO0t9ftMi/QJkS0mOUJnsNo+WYijEVZY3USmZI3w
      HVIvQn62LUJ2f0+xVmJqib78iD/7G/uIouJXoiT0UPCuzA/gVI+AfDskBogRmIof
      jt5VhCACuXIgVaXSS3n87/ljUyo3z9ugfMTrl6th/ZWSgRtgZkmUr+f72EIZYCNB
      QGkpQHupimJip5wryc2qHNXwf1JXG57JDIvKVsq6k2pKnCw3IsKHL53AMzgFKb0q
      iEFQXoD3ZurVaB0V2YaZbzKsSiKD5Fc/DmN0akuBKQFAx42P70GefavR61TGktQm
      lEraAFLdyta61faumMHtyfvzwPzh294Fs0sPYxor9EcPOtSR2dmXdD2P6dG6tPXj
      U1xrhhM3iGEDLtu5eBlclY3q70iJf+I8W7RBKNsTIPX1i2MxV4n+zUslToQJd0Fs
      pBBZRNTptkyNBzt2XMYifW61xsft29uLuznWEZnkJzQkKIU6bTfvFeTwNtMYxYQR
      PVYgA3UM3qDky/XVqFUPiUV/OnNo2WYVCvhpkRcHlZjsDGdcy6DOTOrHL9nwROJ5
      5kQJBith9u74e/oNMPVCYFeijTaPnU6MePy33RSU6hehfMLr9YTmv0M6IRb1O+mp
      nkUvApjkw/fl1dzOtMDUcZvozcB+ZxkeEwKMUQ1XSQmRwr5uUCl55DN19LQcfLJ2
      JO2Z/u/B+28KkbWu1J6cG//baAh+nPCldTf7lAdRjfmlrnyLQ0UojMgdeOtamxSO
      6wnl8W2B9qakfqJUUcN0yoYb9x+v64gDmAGM2IZN0WwmB9gDeHqZCHHaWdqDSjR0
      C7WiIhovJnBPlNUtPSH5Py3qnZj+62UUGS1a29T9Ao/3qi5SxcmcG0qKtX6yawnx
      F8Esb57lRY4ukXAAXghZ5Bwfrca6Pbg4jDJnN732Ge4gh7yBWyo/vE7qqyrwTVNZ
      sWv7/7IOxu7XURrypl04tDwVuqa3/uDgC/tdWwgU/hkiIfqnlknbYxig1YKGldRq
      usvAhQWB/io5Nk8H+43E904J2xF0MLg2d7cdClOjGWBuaVl+Q5/5zwxQPhTub1Z4
      3OvnsPloHPQ0cvpaBjlhjiZYzEOIrncqCkiySmLwB6Cr3xLzJrtQV5WmbgkXTjPW
      F8MDs1Sluj1/y3qyOOXeNM6Qj49rdZUCTYfvGCC8gwBhFPXn2FTKxm+oDuuhT1Fq
      wjUj8uvQ
      -----END PUBLIC KEY-----
  - msp_id: Auditor
    public_key: |
      -----BEGIN PUBLIC KEY-----
      MIIHsjALBglghkgBZQMEAxIDggehAN7YKGfsQWhFUIvn/HBqG1Dg+0H77AcroBrf
      9PiIYKrOxprJrjjD4TAwkKAAPWcko9u499Myfh4ARPvYywr33dlot1Vnxkuwvg29
      WljHhksFmQTFm/kHEesndm+HWaKPhW92spAZXcn6TgEOjWrJ+3TH4GQphsLUOFRB
      41Pxyi3/XyI8Hrhrc8hlCW1buUKbrm7syGKHeMr1GdjhJ5tlunBF+sVrHxsi/u1E
      Ldzw3xWCy0Azd8iesGyfgb7Sa1YND22VTXZS7AKdLsUW6mRtJSesfNWg8FICjEI5
      oWw+cD9cxruIwWdCpE1iDjgv1Er8ZyYa4VMmB7y/XRdkcHuZPnSZwuaXN3WMByGx
      2fnt9WIUhby4kOIHxnVajMfcNOVM6Vr3WM7pAG4ju9vQrGAYyBjvVGZ8ICOmDZyU
      Y+8l4om05cCFXEi7pVqseoI7I0yR2ukq4/xbuJ4lo5Ks8mpKJtDmBIfPsX+kLRzM
      QYw/S9F9kDeqpuSCl8TEwGQ/AFMPLzpPfGEqJ7FYbZ3xkGdClRKpxrZi8CA3fu66
      6Wx4qmgCR/sn2FY6rxQardfQxUNAmjec5Efc7eT1T++JmnAr51yVg5CuhaeGkRJp
      xdHPhAasIP8bZV4YbGO8QTVh+i4LAeYuNcyM7OIpr69jEzPXTSyMsPHkaC6llXYs
      GKlDHsCJq2GPciD0oQ3qSlQskRQ5TM8hJRX/aueP1EXK4YESje2wg0dX+f7xXUxH
      YYBRXqOaEptY1aPOEgo7WJs7R3Pvysw0gYHQm3MQaAmlId4PK8sSJSg3gRr0qM2u
      vMDo+he1+XG80u+xVlM8v+FwpyHZSm6QPUj8xHjDDlfiRHBwKKMvu+AOeziuGOi9
      JJhHshYEqq0Bcho1lAx6YgD/mGDz8BciPhMK0x5zgLL9qlmYdAfLoFJkDjLisBvh
      QQOD0eXHD0st1b+hL7pcs/fZPsFV5LQ2WJnwPgHnv31efn9A0Q7wwhF82NsrlbPi
      QKJ+y/hZVykS81Sqj2d75372sQk17hU6KTHhQA7CbYdK+jD3YpYxaPFFEpUq0Tm+
      4nYOMwQCfnE+/2srHPdsWmOkwxYn0220goel1BWwZBe8MfDocEIxiPtZbWN7vZUJ
      JTraPHqIZTkig3HlWaPMCg/J4ovCKWgIFj3ae+hZqefZ+qu+dWAraXiIKSlhbLTh
      IvtZiNqAFqyAC6Qqzc9P6NfVE4I3VAjXel+hwGIOdEO4lgToQ15LW3DpZKD5rit+
      QjmfvITtolCkou5uLZb2f2jmyFsGSrusUuIJ2oEKvefV4pHdyAe8X2v87y5bAg6Z
      yfGyAJT9DO1WJgo5fssqS3qynanSJX7NZZDniuruXOlmH+PDVC0dSHqxsY5Y0SP6
      GnMJ867waaKsrvvkNU3k1S8dZkCToQT24fZuO0izQKVnvhE7N+sTaD9XtFaotXbK
      3g+SFvlZlkrhY0V02c4SFqYt3HuTJVSz4qNHuNKyyzTAXbXCDz8cK2PgOYGjLcS/
      hAM1xmcY416inexDbOdMcgv/GBQtdnVmRzzi38h7YMCCvCVF/K7nsIfC6HklMmSA
      DWqLf5tPZ9cNJ82Po2xilplE6eOkFKTLQDB5fjZkZ0vV73qwQSZnTcvL3nQjvASC
      zMmFWoQ85O8IjEPSXQWcqpejF4ql9OC3mRKGryXKmwZvtwKR7jyXJsaZeOxHHMxn
      vSgKhuEyA6vTNZNFEVbrLTOORivqOt3PkfXoLDAUDc2biYOrbXAyBYAO4ziNrzzx
      Rl4Tb3VmVKFmoM3thbbLiUgTZ1rkqu/sYKfDzc5wHCzQgpmaLb+fbbXGjNGYMqUz
      FXuPQPEAtKfd1MSwqVTFW9i+AX6E3Ni2QR5OafBEXa25t5Ya80rJAGRDrHws4eo6
      ltF3lL5dmjPnVGnYnQBt5ILHV9Fm2lW/qiWfp9enAt2zNhvxlLN3klAKEqrBJ2ZU
      WcZ81JIDnaaV1MhOBjcpSRwO7TcHA9F1gn2cDHS4o/mWfZOwHHHtsmwxbk/9ZM1v
      YKbIdB+EpuNReEbPSUqfrJC0VpjIw9DeKOAxOjk923J4MFtYP7yYvGKuGTzweQO7
      Qawuo03dbRh5CTTqWgvg5aZ1tnlbKpWPGJ7TWastfivDPH8lbf6pBtLI4mPRZEGb
      JhqTJ+gQ+uzzunJN+GsZMHK+u24TU52qrOQW0IWR8qyjZLqrTLXIxXdyvwYg+8zd
      flec5kOzg4jKVghsTk7JgNqo4xikwEPSzLJrJj0ZG96U0JfoynJUuh85sopGzzl2
      +S3b+xDHcGc6XqO7FKn7EyBdJlwFFGiHVSKtzkXkuYWa/63+5zOASiuPk1AGvXQT
      jERA6VbXTqqVUs809UG3SbY2EqRCiK+oBeRn+oYq/Tz4FDsMaowVLaY7x8FB/JnB
      vHi6Gmm7pRgrY+yrTzH6jLER2eA1gr3C8wtjZGVYY70OrAfBhRan5ThkByFATrXA
      hyd7UmkNroGShi9TDJh/BJX0WDqnm/ptrxRC+lzxcEtay9MqmGsCRm5I9P36vxBy
      0z3OrnR7BYMDWWaltNlDagWrkne9SU3ActGZkeWpwomtF/2DybaaDJ+S5hWYtlTi
      ZYDXy28s
      -----END PUBLIC KEY-----
